package parallax.cca;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.internal.data.SharedWork;
import parallax.cca.internal.outcome.OutcomeCoding;
import parallax.cca.internal.outcome.OutcomeValues;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.labels.RowIndex;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Grouping;

/**
 * Several views of the same samples, immutable, with their rows lined up. Rows are joined by id, in order of first
 * appearance; a sample that a view lacks gets a row of missing values there.
 */
public final class Views implements Iterable<View> {
    /** What may be known of each sample, beside its views and their confounds. It follows the samples into folds and resamples. */
    public enum Annotation {
        /** One categorical column, such as the study. See {@link #withSampleGroups}. */
        GROUP,
        /** Numeric columns of time or position. See {@link #withCoordinates}. */
        COORDINATES,
        /** One categorical or numeric column that guides a fit. See {@link #withOutcome}. */
        OUTCOME,
        /** Columns in which the samples that stay in one fold agree. See {@link #withFoldGroups}. */
        FOLD_GROUPS
    }

    private final List<View> views;

    private final Confounds confounds;
    private final @Nullable SharedWork sharedWork;

    private Views(List<View> views, Confounds confounds, @Nullable SharedWork sharedWork) {
        this.views = views.stream()
                .map(view -> view.withConfounds(confounds.of(view.name())))
                .toList();
        this.confounds = confounds;
        this.sharedWork = sharedWork;
    }

    /** Returns copies of the arrays, each with samples in rows, as view1, view2 and so on. */
    public static Views of(double[][]... arrays) {
        List<View> views = new ArrayList<>();
        for (double[][] rows : arrays) {
            views.add(View.of("view" + (views.size() + 1), rows));
        }
        return of(views);
    }

    /** Joins the views. */
    public static Views of(View... views) {
        return of(List.of(views));
    }

    /** Joins the views: by id, or by position if one has no ids. */
    public static Views of(List<View> views) {
        if (views.isEmpty()) {
            throw new BadInputException("There are no views.");
        }
        Set<String> names = new HashSet<>();
        boolean allHaveIds = true;
        for (View view : views) {
            if (!names.add(view.name())) {
                throw new BadInputException("Two views are named \"" + view.name() + "\". Give each its own name.");
            }
            allHaveIds &= view.hasIds();
        }
        return new Views(allHaveIds ? joinedById(views) : joinedByPosition(views), Confounds.NONE, null);
    }

    /** Returns the number of views. */
    public int size() {
        return views.size();
    }

    /** Returns the number of samples, which is the number of rows of every view. */
    public int samples() {
        return views.get(0).samples();
    }

    /** Returns the id of each sample. */
    public List<String> ids() {
        return views.get(0).ids();
    }

    /** Returns the name of each view. */
    public List<String> names() {
        return views.stream().map(View::name).toList();
    }

    /** Returns a view by position, counting from zero. */
    public View get(int index) {
        return views.get(index);
    }

    /** Returns a view by name. */
    public View get(String name) {
        return views.get(indexOf(name, names()));
    }

    /** Returns the samples in the listed rows, such as a training fold. */
    public Views select(int... rows) {
        if (rows.length == 0) {
            throw new BadInputException("No rows are selected.");
        }
        return rows(rows, Arrays.stream(rows).mapToObj(ids()::get).toList());
    }

    /** Returns the listed rows, which may repeat, as new samples without ids. */
    public Views resample(int... rows) {
        return rows(rows, new Labels("", rows.length));
    }

    /** Returns the views without the named one, and with all confounds. */
    public Views without(String name) {
        List<View> others =
                views.stream().filter(view -> !view.name().equals(name)).toList();
        if (others.isEmpty()) {
            throw new BadInputException("Another view than \"" + name + "\" is needed, but none is given.");
        }
        return new Views(others, confounds, null);
    }

    /** Returns the samples that have every view; these views themselves if all do. */
    public Views completeSamples() {
        if (views.stream().allMatch(View::isComplete)) {
            return this;
        }
        int[] kept = findRowsWith(names());
        if (kept.length < 2) {
            throw new BadInputException("This method needs at least 2 samples that have every view, but only "
                    + kept.length + " of " + samples() + " do. Check the ids, or use a Bayesian model.");
        }
        return select(kept);
    }

    /** Returns, for each view that some samples lack, a sentence that says who they are. */
    public List<String> absences() {
        List<String> sentences = new ArrayList<>();
        for (View view : views) {
            List<String> lacking = IntStream.range(0, view.isComplete() ? 0 : samples())
                    .filter(view::isAbsent)
                    .mapToObj(ids()::get)
                    .toList();
            if (!lacking.isEmpty()) {
                sentences.add(lacking.size() + " of " + samples() + " samples lack view \"" + view.name() + "\": "
                        + Labels.sample(lacking) + ".");
            }
        }
        return sentences;
    }

    /**
     * Returns these views with confounds of them all. A fit learns their effect on each feature from its training rows
     * and removes it, and the fitted model then needs them with any new rows.
     */
    public Views withConfounds(SampleTable table) {
        return new Views(views, confounds.with(table.forSamples(ids())), null);
    }

    /** Returns these views with confounds of one view, which may be one that is yet to be predicted. */
    public Views withConfounds(String view, SampleTable table) {
        return new Views(views, confounds.with(view, table.forSamples(ids())), null);
    }

    /**
     * Returns these views with each sample's group, such as its study, from a table of one column. Every method removes the groups' means, and
     * GFA also gives each group its own noise and factor activity. The fitted model then needs the group of any new sample.
     */
    public Views withSampleGroups(SampleTable table) {
        return annotate(Annotation.GROUP, table.asGroups());
    }

    /**
     * Returns these views with each sample's time or position, in one or more numeric columns. GFA then learns how smooth each factor is along
     * them, and the fitted model needs the coordinates of any new sample.
     */
    public Views withCoordinates(SampleTable table) {
        return annotate(Annotation.COORDINATES, table.asCoordinates());
    }

    /**
     * Returns these views with an outcome, from a table of one categorical or numeric column in which values may be missing. It guides the
     * components of a fit, and the fitted model {@linkplain FittedModel#predict predicts} it. Nothing that a fitted model does reads it.
     */
    public Views withOutcome(SampleTable table) {
        OutcomeValues outcome = table.forSamples(ids()).toOutcome();
        outcome.requireNoSingleton();
        if (names().contains(outcome.name())) {
            throw new BadInputException(
                    "The outcome and a view are both named \"" + outcome.name() + "\". Rename one of them.");
        }
        return annotate(Annotation.OUTCOME, table);
    }

    /**
     * Returns these views with groups of related samples, such as families: those that agree in every column of the table. A group stays
     * together in cross-validation, in the bootstrap, and in the folds that calibrate the prediction of an outcome.
     */
    public Views withFoldGroups(SampleTable table) {
        return annotate(Annotation.FOLD_GROUPS, table);
    }

    /** Returns the rows of each {@linkplain #withFoldGroups fold group}. Without any, each row is a group. */
    public List<int[]> listFoldGroups() {
        return findAnnotation(Annotation.FOLD_GROUPS)
                .map(table -> table.groups(ids()))
                .orElseGet(() -> IntStream.range(0, samples())
                        .mapToObj(row -> new int[] {row})
                        .toList());
    }

    /** Returns these strata of the rows, each split by sample group. A stratum is numbered by its first row. For the analyses' use. */
    public int[] splitBySampleGroup(int[] strata) {
        return findAnnotation(Annotation.GROUP)
                .map(table -> table.categories(table.columns().get(0)))
                .map(groups -> Grouping.findFirstEqual(samples(), row -> List.of(strata[row], groups.get(row))))
                .orElse(strata);
    }

    /** Returns an annotation, with a row for each sample; empty if these views lack it. */
    public Optional<SampleTable> findAnnotation(Annotation annotation) {
        return Optional.ofNullable(confounds.annotations.get(annotation));
    }

    /**
     * Returns these views for a series of fits on one thread, such as a search over options. The fits then share the work
     * that their options leave alike, such as the covariance matrix.
     */
    public Views sharingWork() {
        return new Views(views, confounds, new SharedWork());
    }

    @Override
    public Iterator<View> iterator() {
        return views.iterator();
    }

    @Override
    public String toString() {
        return views.toString();
    }

    /** Returns the rows of the samples that have all the named views. */
    int[] findRowsWith(List<String> required) {
        if (!names().containsAll(required)) {
            return new int[0];
        }
        List<View> named = required.stream().map(this::get).toList();
        return IntStream.range(0, samples())
                .filter(row -> named.stream().noneMatch(view -> view.isAbsent(row)))
                .toArray();
    }

    Optional<OutcomeValues> findOutcome() {
        return findAnnotation(Annotation.OUTCOME).map(SampleTable::toOutcome);
    }

    /** Returns these views and, as the last, their outcome in this coding. */
    Views appendOutcome(OutcomeCoding coding) {
        List<View> all = new ArrayList<>(views);
        all.add(View.wrap(
                coding.name(),
                ids(),
                coding.columnNames(),
                coding.encode(findOutcome().orElseThrow().values())));
        return replacing(all);
    }

    Confounds confounds() {
        return confounds;
    }

    SharedWork sharedWork() {
        return sharedWork == null ? new SharedWork() : sharedWork;
    }

    /** Returns other views of the same samples, with the same confounds. */
    Views replacing(List<View> others) {
        return new Views(others, confounds, null);
    }

    Views map(UnaryOperator<View> change) {
        return replacing(views.stream().map(change).toList());
    }

    private Views annotate(Annotation annotation, SampleTable table) {
        return new Views(views, confounds.with(annotation, table.forSamples(ids())), null);
    }

    private Views rows(int[] rows, List<String> ids) {
        return new Views(views.stream().map(view -> view.rows(rows, ids)).toList(), confounds.rows(rows, ids), null);
    }

    static int indexOf(String name, List<String> names) {
        int index = names.indexOf(name);
        if (index < 0) {
            throw new BadInputException("There is no view \"" + name + "\" among " + Labels.sample(names) + ".");
        }
        return index;
    }

    private static List<View> joinedById(List<View> views) {
        if (views.stream().allMatch(view -> view.ids().equals(views.get(0).ids()))) {
            return views;
        }
        for (int i = 0; i < views.size(); i++) {
            View view = views.get(i);
            for (View earlier : views.subList(0, i)) {
                RowIndex.requireJoinable(
                        "View \"" + earlier.name() + "\" and view \"" + view.name() + "\"", earlier.ids(), view.ids());
            }
        }
        Map<String, Integer> appearances = new LinkedHashMap<>();
        for (View view : views) {
            view.ids().forEach(id -> appearances.merge(id, 1, Integer::sum));
        }
        List<String> ids = List.copyOf(appearances.keySet());
        List<View> joined = new ArrayList<>();
        for (View view : views) {
            if (view.ids().stream().allMatch(id -> appearances.getOrDefault(id, 0) == 1)) {
                View other = views.get(joined.isEmpty() ? 1 : 0);
                throw new BadInputException(
                        "View \"" + view.name() + "\" shares no id with another view. Its ids are "
                                + Labels.sample(view.ids()) + "; those of view \"" + other.name() + "\" are "
                                + Labels.sample(other.ids())
                                + ". Samples must be in rows, with the same ids in every view."
                                + " If a file has features in rows, set `transpose`; if another column holds its ids, set `idColumn`.");
            }
            Map<String, Integer> positions = Labels.positions(view.ids());
            joined.add(view.rows(
                    ids.stream().mapToInt(id -> positions.getOrDefault(id, -1)).toArray(), ids));
        }
        return joined;
    }

    private static List<View> joinedByPosition(List<View> views) {
        View lead = views.get(0);
        for (View view : views) {
            lead = !lead.hasIds() && view.hasIds() ? view : lead;
        }
        List<View> joined = new ArrayList<>();
        for (View view : views) {
            if (view.samples() != lead.samples()) {
                throw new BadInputException(
                        "View \"" + lead.name() + "\" has " + lead.samples() + " rows and \"" + view.name() + "\" has "
                                + view.samples() + ". Give every view ids, so that rows can be joined.");
            }
            if (view.hasIds() && !view.ids().equals(lead.ids())) {
                throw new BadInputException("Views \"" + lead.name() + "\" and \"" + view.name() + "\" list their ids"
                        + " differently, so the rows of a view without ids cannot be placed. Give every view ids.");
            }
            joined.add(view.rows(Matrices.indices(view.samples()), lead.ids()));
        }
        return joined;
    }

    /**
     * The confounds and annotations that go with some views, with their rows in the views' order.
     *
     * @param shared those of every view
     * @param byView those of single views, which need not be among the views
     */
    record Confounds(
            @Nullable SampleTable shared, Map<String, SampleTable> byView, Map<Annotation, SampleTable> annotations) {
        static final Confounds NONE = new Confounds(null, Map.of(), Map.of());

        Confounds with(SampleTable table) {
            return new Confounds(joined(shared, table), byView, annotations);
        }

        Confounds with(String view, SampleTable table) {
            Map<String, SampleTable> more = new HashMap<>(byView);
            more.put(view, joined(byView.get(view), table));
            return new Confounds(shared, more, annotations);
        }

        Confounds with(Annotation annotation, SampleTable table) {
            Map<Annotation, SampleTable> more = new HashMap<>(annotations);
            more.put(annotation, table);
            return new Confounds(shared, byView, more);
        }

        /** Every view also carries the sample groups, which are a confound, and the coordinates. */
        @Nullable
        SampleTable of(String view) {
            return Stream.of(
                            shared,
                            byView.get(view),
                            annotations.get(Annotation.GROUP),
                            annotations.get(Annotation.COORDINATES))
                    .filter(Objects::nonNull)
                    .reduce(SampleTable::beside)
                    .orElse(null);
        }

        Confounds rows(int[] rows, List<String> ids) {
            return new Confounds(
                    shared == null ? null : shared.rows(rows, ids),
                    selectRows(byView, rows, ids),
                    selectRows(annotations, rows, ids));
        }

        private static <K> Map<K, SampleTable> selectRows(Map<K, SampleTable> tables, int[] rows, List<String> ids) {
            Map<K, SampleTable> selected = new HashMap<>();
            tables.forEach((key, table) -> selected.put(key, table.rows(rows, ids)));
            return selected;
        }

        private static SampleTable joined(@Nullable SampleTable first, SampleTable second) {
            return first == null ? second : first.beside(second);
        }
    }
}
