package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.SampleTable;
import parallax.cca.ViewLayout;
import parallax.cca.Views;
import parallax.cca.analysis.internal.Splits;
import parallax.cca.internal.data.Folds;
import parallax.cca.internal.outcome.OutcomeValues;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Parallel;

/**
 * Chooses options by their fit to held-out samples, and estimates by nested folds how that choice does on new ones. Confounds,
 * the filter and the scaling are learnt inside each fold. Folds are stratified by any outcome, run in parallel, and follow from the estimator's seed. Immutable.
 *
 * <pre>{@code
 * Tuning<LinearFit> tuning = CrossValidation.defaults().repeats(3).tune(RidgeCca.defaults(), views);
 * LinearFit fit = tuning.estimator().fit(views);
 * }</pre>
 */
public final class CrossValidation {
    private static final long STREAM = 101;
    private static final int DEFAULT_FOLDS = 5;

    private final @Nullable Integer folds;
    private final int repeats;
    private final @Nullable SampleTable groups;
    private final @Nullable Criterion criterion;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record TestSet(Views views, int[] groupIndices) {}

    private CrossValidation(
            @Nullable Integer folds, int repeats, @Nullable SampleTable groups, @Nullable Criterion criterion) {
        this.folds = folds;
        this.repeats = repeats;
        this.groups = groups;
        this.criterion = criterion;
    }

    /** Returns five folds, once, or fewer if that leaves a fold without a group or with under three samples. */
    public static CrossValidation defaults() {
        return new CrossValidation(null, 1, null, null);
    }

    /** Sets the number of folds. */
    public CrossValidation folds(int count) {
        return new CrossValidation(Splits.atLeast(2, count, "folds"), repeats, groups, criterion);
    }

    /** Sets how often the samples are dealt into folds. */
    public CrossValidation repeats(int count) {
        return new CrossValidation(folds, Splits.atLeast(1, count, "repeats"), groups, criterion);
    }

    /** Keeps samples that agree in every column of the table, such as those of one family, in the same fold. */
    public CrossValidation groups(SampleTable table) {
        return new CrossValidation(folds, repeats, table, criterion);
    }

    /**
     * Sets what is measured. With an outcome the default is its log loss or squared error. Otherwise it is the log-likelihood of a
     * generative model, or else the correlation: the total one if the grid varies the number of components.
     */
    public CrossValidation criterion(Criterion measure) {
        return new CrossValidation(folds, repeats, groups, measure);
    }

    /** Tries every setting of the estimator's {@linkplain Grid#defaults default grid}. */
    public <F extends FittedModel> Tuning<F> tune(Estimator<F> estimator, Views views) {
        return tune(estimator, Grid.defaults(estimator, views), views);
    }

    /** Tries every setting of the grid. */
    public <F extends FittedModel> Tuning<F> tune(Estimator<F> estimator, Grid grid, Views views) {
        return tune(estimator, grid, views, Progress.NONE);
    }

    /**
     * Tries every setting of the grid, and reports how far it has come. The best mean wins, unless a setting with fewer
     * components is within one standard error of it, fold by fold.
     *
     * @throws BadInputException if a value is not valid, or no setting can be fitted in every fold
     */
    public <F extends FittedModel> Tuning<F> tune(Estimator<F> estimator, Grid grid, Views views, Progress progress) {
        List<Estimator<F>> candidates = grid.applyTo(estimator);
        GridResults results = run(candidates, estimator, views, progress);
        List<Tuning.Trial> trials = IntStream.range(0, candidates.size())
                .mapToObj(candidate ->
                        results.createTrial(candidate, grid.settings().get(candidate)))
                .toList();
        int best = results.chooseCandidate()
                .orElseThrow(() -> new BadInputException(
                        "No setting could be scored in every fold. With " + describe(trials.get(0)) + ": "
                                + trials.get(0).failure().orElseThrow()));
        HeldOut heldOut = results.estimateHeldOut();
        for (Option<?> option :
                List.of(Options.TOP_FEATURES, Options.LOG_VIEWS, Options.CLR_VIEWS, Options.PSEUDOCOUNT)) {
            if (heldOut.criterion() == Criterion.LOG_LIKELIHOOD && varies(option, candidates)) {
                throw new BadInputException("Log-likelihoods of different features do not compare, so " + option
                        + " can be tuned only on the correlation, or on an outcome.");
            }
        }
        return new Tuning<>(
                heldOut.criterion(),
                results.folds(),
                repeats,
                trials,
                trials.get(best),
                candidates.get(best),
                heldOut,
                warnings(grid, trials, results));
    }

    /** Estimates how the estimator, with its options as they are, does on new samples. */
    public HeldOut evaluate(Estimator<?> estimator, Views views) {
        return evaluate(estimator, views, Progress.NONE);
    }

    /**
     * Estimates how the estimator does on new samples, from the folds that it can fit, and reports how far it has come.
     *
     * @throws BadInputException if it can fit none
     */
    public HeldOut evaluate(Estimator<?> estimator, Views views, Progress progress) {
        GridResults results = run(List.of(estimator), estimator, views, progress);
        List<FoldResult> outer = results.listOuterResults(0);
        if (outer.stream().noneMatch(FoldResult::isScored)) {
            throw new BadInputException(
                    "No fold could be scored. " + outer.get(0).failure());
        }
        return results.estimateHeldOut();
    }

    private GridResults run(
            List<? extends Estimator<?>> candidates, Estimator<?> base, Views given, Progress progress) {
        Views usable = Splits.usable(base, given);
        // The fits calibrate an outcome in folds of their own, which must respect the groups too.
        Views views = groups == null ? usable : usable.withFoldGroups(groups);
        List<int[]> units = views.listFoldGroups();
        Optional<OutcomeValues> outcome =
                views.findAnnotation(Views.Annotation.OUTCOME).map(SampleTable::toOutcome);
        if (criterion != null) {
            criterion.requireSuits(outcome);
        }
        int[] strata = outcome.map(OutcomeValues::computeStrata).orElseGet(() -> new int[views.samples()]);
        int scoredCount = outcome.map(values -> values.findKnownRows().length).orElse(views.samples());
        int foldCount = folds != null
                ? folds
                : Math.max(
                        2, Math.min(DEFAULT_FOLDS, Math.min(units.size(), scoredCount / Criterion.MIN_FOLD_SAMPLES)));
        if (units.size() < foldCount) {
            throw new BadInputException("`folds` is " + foldCount + ", but there are only " + units.size()
                    + (units.size() == views.samples() ? " samples." : " groups."));
        }
        Heap.require(
                repeats * (3.0 * views.samples() + 100.0 * foldCount * candidates.size()),
                "This search",
                "Use fewer repeats or settings.");
        long seed = base.options().get(Options.SEED);
        List<int[]> outer = IntStream.range(0, repeats)
                .boxed()
                .flatMap(repeat -> Folds.assign(
                        units, views.splitBySampleGroup(strata), foldCount, RandomStreams.of(seed, STREAM, repeat))
                        .stream())
                .toList();
        int[] groupIndices = Splits.indexGroups(units, views.samples());
        NestedFolds plan = new NestedFolds(outer, foldCount, groupIndices, candidates.size() > 1);
        List<NestedFolds.Split> splits = plan.getSplits();
        Criterion correlation =
                varies(Options.LATENT_DIMENSIONS, candidates) ? Criterion.TOTAL_CORRELATION : Criterion.CORRELATION;
        FoldResult[][][] results = new FoldResult[candidates.size()][splits.size()][];
        AtomicLong done = new AtomicLong();
        Parallel.forEach(splits.size(), index -> {
            NestedFolds.Split split = splits.get(index);
            List<TestSet> tests = split.tests().stream()
                    .map(rows -> new TestSet(views.select(rows), Splits.renumberGroups(groupIndices, rows)))
                    .toList();
            Views train = views.select(Folds.complement(split.excluded(), views.samples()))
                    .sharingWork();
            for (int candidate = 0; candidate < results.length; candidate++) {
                results[candidate][index] = fitAndScore(candidates.get(candidate), train, tests, correlation);
                progress.report(done.incrementAndGet(), (long) results.length * splits.size());
            }
        });
        return new GridResults(candidates, plan, foldCount, repeats, results);
    }

    private FoldResult[] fitAndScore(Estimator<?> estimator, Views train, List<TestSet> tests, Criterion correlation) {
        Estimator<?> adapted = estimator.adaptToFold(ViewLayout.of(train));
        // A shortened run is not meant to meet the convergence thresholds; the final fit is.
        boolean shortened = !adapted.options().equals(estimator.options());
        FittedModel fit;
        try {
            fit = adapted.fit(train);
        } catch (BadInputException exception) {
            return tests.stream().map(test -> FoldResult.ofFailure(exception)).toArray(FoldResult[]::new);
        }
        Criterion used = criterion != null ? criterion : Criterion.chooseDefault(fit, correlation);
        return tests.stream()
                .map(test -> used.measure(fit, test.views, test.groupIndices, shortened || fit.converged()))
                .toArray(FoldResult[]::new);
    }

    private static boolean varies(Option<?> option, List<? extends Estimator<?>> candidates) {
        return candidates.stream()
                        .map(candidate -> candidate.options().find(option))
                        .distinct()
                        .count()
                > 1;
    }

    private static List<String> warnings(Grid grid, List<Tuning.Trial> trials, GridResults results) {
        List<String> warnings = new ArrayList<>();
        List<Tuning.Trial> failed =
                trials.stream().filter(trial -> trial.failure().isPresent()).toList();
        // A default grid is meant to reach past the settings that can be fitted.
        if (!failed.isEmpty() && !grid.isDefault()) {
            warnings.add(failed.size() + " of " + trials.size()
                    + " settings could not be fitted in every fold, and were passed over. With "
                    + describe(failed.get(0)) + ": " + failed.get(0).failure().orElseThrow());
        }
        long unconverged = IntStream.range(0, trials.size())
                .boxed()
                .flatMap(candidate -> results.listOuterResults(candidate).stream())
                .filter(result -> result.isScored() && !result.converged())
                .count();
        if (unconverged > 0) {
            warnings.add(unconverged + " of the " + trials.size() * results.folds() * results.repeats()
                    + " fits of the search did not converge.");
        }
        return warnings;
    }

    private static String describe(Tuning.Trial trial) {
        return trial.setting().entrySet().stream().map(String::valueOf).collect(Collectors.joining(", "));
    }
}
