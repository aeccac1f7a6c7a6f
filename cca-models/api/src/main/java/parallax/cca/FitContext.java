package parallax.cca;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.internal.data.ConfoundRegression;
import parallax.cca.internal.data.LogTransform;
import parallax.cca.internal.data.SharedWork;
import parallax.cca.internal.imputation.Imputer;
import parallax.cca.internal.outcome.OutcomeCoding;
import parallax.cca.internal.outcome.OutcomePredictor;
import parallax.cca.internal.outcome.OutcomeValues;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.labels.Labels;

/** One fit in progress: its checked data, their scaling, its options, and the warnings so far. For estimators' use. */
public final class FitContext {
    /** The {@code views} after all that precedes a fit, and the same samples as they were given. */
    private record Prepared(
            Views usable, Views views, List<Scaling> scalings, List<String> warnings, int confoundRank) {}

    /** A fit from the moments of p features takes 80 p^2 bytes, and one of n dense rows at least 16 n p. */
    private static final long MIN_ROWS_PER_FEATURE = 5;

    private final Method method;
    private final Options options;
    private final Progress progress;
    private final OptionalDouble total;
    private final SharedWork shared;
    private final Prepared prepared;
    private final List<String> warnings;
    private final @Nullable OutcomePredictor outcome;

    FitContext(Method method, Options options, Set<String> unadjusted, Views given, Progress progress) {
        this(method, options, unadjusted, given, OptionalDouble.empty(), progress);
    }

    /** With a {@code total}, the rows are pseudo-rows for that many samples. */
    FitContext(
            Method method,
            Options options,
            Set<String> unadjusted,
            Views given,
            OptionalDouble total,
            Progress progress) {
        this.total = total;
        this.method = method;
        this.options = options;
        this.progress = progress;
        requireViewCount(method, given.size(), given.findOutcome().isPresent());
        shared = given.sharedWork()
                .under(List.of(method.takesMissing(), method.imputesCells(), unadjusted, options.listPreparation()));
        prepared = shared.get(Prepared.class, () -> prepare(unadjusted, given));
        warnings = new ArrayList<>(prepared.warnings);
        outcome = prepared.usable
                .findOutcome()
                .map(OutcomeCoding::learn)
                .map(OutcomePredictor::uncalibrated)
                .orElse(null);
        given.findAnnotation(Views.Annotation.COORDINATES)
                .ifPresent(table -> warnings.add(describeUnusedCoordinates()));
    }

    private FitContext(FitContext rows, Views pseudoRows) {
        method = rows.method;
        options = rows.options;
        progress = rows.progress;
        total = OptionalDouble.of(rows.count());
        shared = new SharedWork();
        prepared = new Prepared(pseudoRows, pseudoRows, rows.prepared.scalings, rows.prepared.warnings, 0);
        warnings = rows.warnings;
        outcome = null;
    }

    /**
     * Returns this fit on pseudo-rows with the same moments, if a view is sparse and they take less memory than a dense copy of
     * it. The views must be complete, and have no confounds or annotations.
     */
    public Optional<FitContext> reduceSparseViewsToMoments() {
        Views rows = views();
        boolean applies = !hasPseudoRows()
                && rows.samples() >= MIN_ROWS_PER_FEATURE * ViewLayout.totalWidth(ViewLayout.of(rows))
                && Arrays.stream(Views.Annotation.values())
                        .allMatch(kind -> rows.findAnnotation(kind).isEmpty())
                && rows.names().stream().map(rows::get).allMatch(view -> view.isComplete() && view.confounds() == null)
                && rows.names().stream()
                        .map(rows::get)
                        .anyMatch(view -> view.findSparseValues().isPresent());
        if (!applies) {
            return Optional.empty();
        }
        List<View> pseudoRows = new ArrayList<>();
        ViewMoments.of(ViewStream.of(rows), Progress.NONE)
                .standIns()
                .forEach(view -> pseudoRows.add(view.asPrepared()));
        return Optional.of(new FitContext(this, Views.of(pseudoRows)));
    }

    /** Returns the result of work that depends on the prepared views alone, which a series of fits may then share. */
    public <T> T shared(Class<T> type, Supplier<T> work) {
        return shared.get(type, work);
    }

    /** Returns the degrees of freedom that confounds took from every view. */
    public int confoundRank() {
        return prepared.confoundRank;
    }

    /** Returns the matrix that takes a view's {@linkplain ConfoundCoding#design design} to orthonormal columns, as many as its rank, with or without those of the sample groups. */
    public DMatrixRMaj confoundBasis(int view, boolean includesGroups) {
        return scaling(view).confounds().orthonormalize(views().get(view), includesGroups);
    }

    /** Records that the fit uses the samples' coordinates. Otherwise it warns of any. */
    public void useCoordinates() {
        warnings.remove(describeUnusedCoordinates());
    }

    /** Returns the data to fit, in their own units, filtered and with confounds removed. Any outcome is coded as a last, Gaussian view. */
    public Views views() {
        return prepared.views;
    }

    /** Returns whether the last of the {@link #views} is a coded outcome. */
    public boolean hasOutcome() {
        return outcome != null;
    }

    /** Returns whether a view, by position, is the coded outcome. */
    public boolean isOutcome(int view) {
        return hasOutcome() && view == views().size() - 1;
    }

    /** Returns whether the {@link #views} hold a few pseudo-rows with the data's moments, and not the samples themselves. */
    public boolean hasPseudoRows() {
        return total.isPresent();
    }

    /** Returns the number of samples, for an equal share of which each row counts. */
    public double count() {
        return total.orElse(views().samples());
    }

    /** Returns the scaling of a view, by position. */
    public Scaling scaling(int view) {
        return prepared.scalings.get(view);
    }

    /** Returns a new matrix of a view on the fitted scale, with NaN where a cell is missing. */
    public DMatrixRMaj scaled(int view) {
        return scaling(view).apply(views().get(view));
    }

    /** Returns the options. */
    public Options options() {
        return options;
    }

    /** Returns the value of an option. */
    public <T> T get(Option<T> option) {
        return options.get(option);
    }

    /** Returns a per-view option's value for each view. An outcome gets that of the first. */
    public double[] perView(Option<? extends List<? extends Number>> option) {
        return perView(option, get(option).get(0).doubleValue());
    }

    /** Returns a per-view option's value for each view, and then {@code forOutcome} if there is an outcome. */
    public double[] perView(Option<? extends List<? extends Number>> option, double forOutcome) {
        double[] values = expand(option, prepared.usable.size());
        return hasOutcome() ? Vectors.concatenate(values, new double[] {forOutcome}) : values;
    }

    /** Returns a per-view option's value for each view, and none for an outcome. */
    public <T> List<T> listPerView(Option<List<T>> option) {
        List<T> given = get(option);
        requireOnePerView(option, given, prepared.usable.size());
        return given.size() == 1 ? Collections.nCopies(prepared.usable.size(), given.get(0)) : given;
    }

    /** Returns the number of components asked for. */
    public int latentDimensions() {
        return get(Options.LATENT_DIMENSIONS);
    }

    /** Returns the seed. */
    public long seed() {
        return get(Options.SEED);
    }

    /** Returns the listener to report to. */
    public Progress progress() {
        return progress;
    }

    /** Adds a warning, to the fitted model. */
    public void warn(String warning) {
        warnings.add(warning);
    }

    /** Returns what the fitted model keeps of this fit. */
    public FitRecord finish(boolean converged) {
        return new FitRecord(
                method.name(), options, Math.round(count()), prepared.scalings, converged, warnings, outcome);
    }

    /** Returns the samples that are fitted, as they were given. */
    Views usableViews() {
        return prepared.usable;
    }

    /** An outcome counts as a view. */
    static void requireViewCount(Method method, int count, boolean hasOutcome) {
        if (hasOutcome && count >= method.maxViews()) {
            throw new BadInputException(method.name() + " takes at most " + method.maxViews()
                    + (method.maxViews() == 1 ? " view" : " views") + ", and the outcome counts as one beside the "
                    + count
                    + " given. Use a method for any number of views, such as pmd, mcca or gfa.");
        }
        if (count + (hasOutcome ? 1 : 0) < method.minViews() || count > method.maxViews()) {
            throw new BadInputException(method.name() + " takes "
                    + (method.minViews() == method.maxViews() ? "exactly " : "at least ")
                    + method.minViews() + (method.minViews() == 1 ? " view" : " views") + ", not " + count + ". "
                    + (count == 1
                            ? "Add another, or use gfa or ppca for a single view."
                            : "Leave some out, or use mcca or gcca."));
        }
    }

    private String describeUnusedCoordinates() {
        return method.name() + " does not use the samples' coordinates. For factors that are smooth in them, use gfa.";
    }

    static void requireOnePerView(Option<?> option, List<?> given, int views) {
        if (given.size() != 1 && given.size() != views) {
            throw new BadInputException(option + " has " + given.size() + " values, but there are " + views
                    + " views. Give one value for all, or one for each.");
        }
    }

    private double[] expand(Option<? extends List<? extends Number>> option, int views) {
        List<? extends Number> given = get(option);
        requireOnePerView(option, given, views);
        double[] values = new double[views];
        Arrays.setAll(values, i -> given.get(given.size() == 1 ? 0 : i).doubleValue());
        return values;
    }

    private Prepared prepare(Set<String> unadjusted, Views given) {
        Set<String> notes = new LinkedHashSet<>();
        Views usable = method.takesMissing() ? given : selectCompleteSamples(given, notes);
        if (usable.samples() < 2) {
            throw new BadInputException("A fit needs at least 2 samples, but there is only 1.");
        }
        double[] top = options.find(Options.TOP_FEATURES).isPresent()
                ? expand(Options.TOP_FEATURES, usable.size())
                : Vectors.filled(usable.size(), Integer.MAX_VALUE);
        Views views = usable.findOutcome()
                .map(OutcomeCoding::learn)
                .map(usable::appendOutcome)
                .orElse(usable);
        Map<String, LogTransform> logs = Preparation.findTransforms(options, usable.names());
        List<String> standardized = get(Options.STANDARDIZE) && !options.isSet(Options.STANDARDIZE_VIEWS)
                ? usable.names()
                : Preparation.listNamedViews(options, Options.STANDARDIZE_VIEWS, usable.names());
        List<View> ready = new ArrayList<>();
        List<Scaling> scalings = new ArrayList<>();
        int confoundRank = Integer.MAX_VALUE;
        for (View view : views) {
            boolean isOutcome = ready.size() == usable.size();
            Preparation.Learnt learnt = Preparation.learn(
                    view,
                    logs.get(view.name()),
                    isOutcome ? Integer.MAX_VALUE : (int) top[ready.size()],
                    !unadjusted.contains(view.name()));
            Scaling scaling = Scaling.of(
                    learnt.preparation(),
                    learnt.view(),
                    total.orElse(views.samples()) / views.samples(),
                    get(Options.CENTER),
                    standardized.contains(view.name()));
            ConfoundCoding coding = scaling.confounds();
            confoundRank =
                    Math.min(confoundRank, coding.width() == 0 ? 0 : ConfoundRegression.rank(coding.design(view)));
            notes.addAll(coding.warnings(views));
            View fitted = learnt.view();
            if (isOutcome) {
                scalings.add(scaleOutcome(scaling, scalings, notes));
            } else {
                noteConstants(scaling, notes);
                if (method.imputesCells()) {
                    Imputer imputer = Imputer.of(fitted.cells(), fitted.summary(), total.orElse(views.samples()));
                    fitted = fill(fitted, imputer, notes);
                    scaling = scaling.withImputer(imputer, learnt.view(), fitted, get(Options.CENTER));
                }
                scalings.add(scaling.dividedAsAWhole(get(Options.SCALE_VIEWS)));
            }
            ready.add(fitted);
        }
        return new Prepared(usable, views.replacing(ready), scalings, List.copyOf(notes), confoundRank);
    }

    private Views selectCompleteSamples(Views given, Set<String> notes) {
        if (!method.imputesCells()) {
            given.forEach(view -> view.requireWholeRows(method.name()));
        }
        given.absences()
                .forEach(who -> notes.add("Left out " + who.replaceFirst(" samples lack ", " samples, which lack ")));
        Views complete = given.completeSamples();
        OutcomeValues values = complete.findOutcome().orElse(null);
        if (values == null || values.findKnownRows().length == complete.samples()) {
            return complete;
        }
        values.requireVariation();
        Views known = complete.select(values.findKnownRows());
        notes.add("Left out " + (complete.samples() - known.samples()) + " of " + complete.samples()
                + " samples, which lack outcome \"" + values.name() + "\". A Bayesian model, such as gfa, uses them.");
        return known;
    }

    /** Each column gets the mean total variance of the views, so that no choice of their units drowns it in a covariance. */
    private static Scaling scaleOutcome(Scaling outcome, List<Scaling> views, Set<String> notes) {
        if (Vectors.sum(outcome.variances()) == 0) {
            throw new BadInputException(
                    "Outcome \"" + outcome.view()
                            + "\" does not vary once the confounds and sample groups are removed. Leave out those that determine it.");
        }
        views.stream()
                .filter(view -> view.featureNames().contains(outcome.view()))
                .forEach(view -> notes.add(
                        "View \"" + view.view() + "\" has a feature with the name of outcome \"" + outcome.view()
                                + "\". If it is the outcome, it predicts itself: remove it with `dropColumns`."));
        return outcome.dividedBy(1
                / views.stream()
                        .mapToDouble(view -> Vectors.sum(view.variances()))
                        .average()
                        .orElseThrow());
    }

    private static View fill(View view, Imputer imputer, Set<String> notes) {
        if (view.isComplete()) {
            return view;
        }
        long cellCount = (long) view.samples() * view.features();
        notes.add(String.format(
                Locale.ROOT,
                "View \"%s\" lacks %,d of its %,d cells. Each was filled from the rest of its row, by a factor model of rank %d of that view alone.",
                view.name(),
                cellCount - (long) Vectors.sum(view.summary().counts()),
                cellCount,
                imputer.getRank()));
        return view.withValues(imputer.fill(view.cells()));
    }

    private static void noteConstants(Scaling scaling, Set<String> notes) {
        String after = scaling.confounds().width() == 0 ? "" : " once its confounds are removed";
        double[] variances = scaling.variances();
        List<String> constant = new ArrayList<>();
        for (int j = 0; j < variances.length; j++) {
            if (variances[j] == 0) {
                constant.add(scaling.featureNames().get(j));
            }
        }
        if (constant.size() == variances.length) {
            throw new BadInputException(
                    "No feature of view \"" + scaling.view() + "\" varies" + after + ". Leave the view out.");
        }
        if (!constant.isEmpty()) {
            notes.add("View \"" + scaling.view() + "\" has constant features" + after + ", which get no weight: "
                    + Labels.sample(constant) + ".");
        }
    }
}
