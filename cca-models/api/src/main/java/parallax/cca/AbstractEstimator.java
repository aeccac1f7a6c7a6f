package parallax.cca;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.internal.data.LogTransform;
import parallax.cca.internal.outcome.CrossFitting;
import parallax.cca.internal.outcome.OutcomeValues;

/**
 * What every estimator shares: the common options, and the checks and scaling before a fit. A subclass declares a
 * {@link Method}, adds a one-line fluent method for each of its own options, and implements {@link #train}.
 *
 * @param <E> the subclass, which the fluent methods return
 * @param <F> what a fit gives
 */
public abstract class AbstractEstimator<E extends Estimator<F>, F extends FittedModel> implements Estimator<F> {
    private final Method method;
    private final Options options;
    private final Function<Options, E> constructor;

    /** Creates an estimator; {@code constructor} makes its copies. */
    protected AbstractEstimator(Method method, Options options, Function<Options, E> constructor) {
        this.method = method;
        this.options = options;
        this.constructor = constructor;
    }

    /** Fits data that have passed the common checks. */
    protected abstract F train(FitContext context);

    @Override
    public final F fit(Views views, Progress progress) {
        Progress.stopIfInterrupted();
        List<ViewLayout> layouts = ViewLayout.of(views);
        FitContext context =
                new FitContext(method, coverOutcome(layouts), findUnadjustedViews(layouts), views, progress);
        F fit = train(context);
        int foldCount = options.find(Options.CALIBRATION_FOLDS).orElse(CrossFitting.DEFAULT_FOLDS);
        if (context.hasOutcome() && foldCount > 0) {
            calibrateOutcome(fit, context.usableViews(), foldCount);
        }
        return fit;
    }

    @Override
    public final F fit(ViewMoments moments, Progress progress) {
        checkMoments(moments.layouts());
        return train(createContext(method, moments.standIns(), moments.joint().count(), progress));
    }

    @Override
    public StreamedFit<F> fit(ViewStream rows, Progress progress) {
        // Rows can be transformed as they pass, which moments cannot.
        Estimator<F> untransformed =
                with(Options.LOG_VIEWS.name(), Option.AUTOMATIC).with(Options.CLR_VIEWS.name(), Option.AUTOMATIC);
        untransformed.checkMoments(rows.layouts());
        ViewMoments moments = ViewMoments.of(transformRows(rows), progress);
        long start = System.nanoTime();
        F model = train(createContext(moments.standIns(), moments.joint().count(), progress));
        return new StreamedFit<>(model, moments.standIns(), (System.nanoTime() - start) / 1e9);
    }

    @Override
    public void checkMoments(List<ViewLayout> views) {
        checkCounts(views);
        if (views.stream().anyMatch(ViewLayout::isOutcome)) {
            throw new BadInputException(
                    "A fit with an outcome needs all the rows in memory. Fit a sample of the rows.");
        }
        if (options.isSet(Options.LOG_VIEWS) || options.isSet(Options.CLR_VIEWS)) {
            throw new BadInputException(
                    Options.LOG_VIEWS + " and " + Options.CLR_VIEWS
                            + " need the rows, since moments have no logarithm. Transform the rows first, and leave those options unset.");
        }
        if (!method.takesMoments()) {
            throw new BadInputException(
                    method.name() + " needs all the rows in memory, since their mean and covariance do not"
                            + " tell it enough. Fit it to a sample of the rows, or use a method such as mcca, pmd or gfa.");
        }

        ViewMoments.requireRoom(views);
    }

    /** Returns the estimator whose fits to folds stand for {@code fit} in the calibration of its outcome. */
    protected Estimator<F> adaptToCalibration(List<ViewLayout> views, F fit) {
        return adaptToFold(views);
    }

    /** Checks the number of views, and of the values of each per-view option. */
    protected final void checkCounts(List<ViewLayout> views) {
        int viewCount = (int) views.stream().filter(view -> !view.isOutcome()).count();
        FitContext.requireViewCount(method, viewCount, viewCount < views.size());
        for (Option<?> option : options.declared()) {
            if (options.find(option).orElse(null) instanceof List<?> values) {
                FitContext.requireOnePerView(option, values, viewCount);
            }
        }
    }

    /** Returns the stream with the logarithms that the options ask for. */
    protected final ViewStream transformRows(ViewStream rows) {
        Map<String, LogTransform> logs = Preparation.findTransforms(
                options, rows.layouts().stream().map(ViewLayout::name).toList());
        return logs.isEmpty()
                ? rows
                : new ViewStream() {
                    @Override
                    public List<ViewLayout> layouts() {
                        return rows.layouts();
                    }

                    @Override
                    public void forEach(int rowCount, Consumer<Views> action, Progress progress) {
                        AtomicLong passed = new AtomicLong();
                        rows.forEach(
                                rowCount,
                                block -> {
                                    long firstRow = passed.getAndAdd(block.samples());
                                    action.accept(block.map(view -> logs.containsKey(view.name())
                                            ? view.transform(logs.get(view.name()), firstRow)
                                            : view));
                                },
                                progress);
                    }
                };
    }

    /** Starts a fit of a few rows that stand for {@code count} samples, after {@link #transformRows}. They need not have the data's covariance, so the fit fills no missing cells. */
    protected final FitContext createContext(Views pseudoRows, double count, Progress progress) {
        return createContext(method.imputingCells(false), pseudoRows, count, progress);
    }

    private FitContext createContext(Method variant, Views pseudoRows, double count, Progress progress) {
        Progress.stopIfInterrupted();
        return new FitContext(
                variant, options, Set.of(), pseudoRows.map(View::asTransformed), OptionalDouble.of(count), progress);
    }

    @Override
    public final Method method() {
        return method;
    }

    @Override
    public final Options options() {
        return options;
    }

    /** Sets the number of components. */
    public final E latentDimensions(int count) {
        return with(Options.LATENT_DIMENSIONS, count);
    }

    /** Sets whether the training means are subtracted; otherwise all moments are about zero. */
    public final E center(boolean center) {
        return with(Options.CENTER, center);
    }

    /** Sets whether features are divided by their training standard deviations. */
    public final E standardize(boolean standardize) {
        return with(Options.STANDARDIZE, standardize);
    }

    /** Standardises the named views and no others, whatever {@link #standardize} is. */
    public final E standardizeViews(String... names) {
        return with(Options.STANDARDIZE_VIEWS, List.of(names));
    }

    /** Fits the natural logarithms of the named views. They are still predicted in the data's units. */
    public final E logViews(String... names) {
        return with(Options.LOG_VIEWS, List.of(names));
    }

    /** Fits the centred log-ratios of the named views, and predicts them on that scale. */
    public final E clrViews(String... names) {
        return with(Options.CLR_VIEWS, List.of(names));
    }

    /** Sets what is added before a logarithm: one value for all views, or one for each. */
    public final E pseudocount(double... values) {
        return withEach(Options.PSEUDOCOUNT, values);
    }

    /** Sets what each view is divided by as a whole. */
    public final E scaleViews(ViewScale scale) {
        return with(Options.SCALE_VIEWS, scale);
    }

    /** Keeps only the features that vary most in training: one count for all views, or one for each. */
    public final E topFeatures(int... counts) {
        return withEach(Options.TOP_FEATURES, counts);
    }

    /** Sets the folds that are refitted to calibrate the prediction of an outcome. With 0 it only guides the fit. */
    public final E calibrationFolds(int count) {
        return with(Options.CALIBRATION_FOLDS, count);
    }

    /** Sets the seed of all randomness in the fit. */
    public final E seed(long seed) {
        return with(Options.SEED, seed);
    }

    @Override
    public final E with(String option, String value) {
        return constructor.apply(options.with(option, value));
    }

    /** Returns a copy with one option set. */
    protected final <T> E with(Option<T> option, T value) {
        return constructor.apply(options.with(option, value));
    }

    /** Returns a copy with a per-view option set. */
    protected final E withEach(Option<List<Double>> option, double... values) {
        return with(option, Arrays.stream(values).boxed().toList());
    }

    /** Returns a copy with a per-view option set. */
    protected final E withEach(Option<List<Integer>> option, int... values) {
        return with(option, Arrays.stream(values).boxed().toList());
    }

    @Override
    public String toString() {
        return method.name() + options;
    }

    /** Raises a fixed default for the number of components to the C - 1 that separate C classes, as far as the views allow. */
    private Options coverOutcome(List<ViewLayout> layouts) {
        Option<Integer> option = options.own(Options.LATENT_DIMENSIONS);
        int count = layouts.stream().mapToInt(ViewLayout::width).min().orElseThrow();
        boolean isRaised = layouts.stream().anyMatch(ViewLayout::isOutcome)
                && !options.isSet(option)
                && options.find(option).orElse(count) < count
                && option.accepts(count);
        return isRaised ? options.with(option, count) : options;
    }

    /** Each fold is prepared, fitted and predicted as new samples would be. */
    private void calibrateOutcome(F fit, Views views, int foldCount) {
        OutcomeValues outcome = views.findOutcome().orElseThrow();
        int[] strata = views.splitBySampleGroup(outcome.computeStrata());
        Estimator<F> inFold = adaptToCalibration(ViewLayout.of(views), fit).with(Options.CALIBRATION_FOLDS.name(), "0");
        fit.calibrateOutcome(
                new CrossFitting(outcome, views.listFoldGroups(), strata, foldCount, fit.seed()),
                (training, heldOut) -> inFold.fit(views.select(training)).predictBySource(views.select(heldOut)));
    }
}
