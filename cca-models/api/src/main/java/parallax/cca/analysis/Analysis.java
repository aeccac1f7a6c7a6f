package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import parallax.Progress;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Outputs;
import parallax.cca.SampleTable;
import parallax.cca.StreamedFit;
import parallax.cca.Views;

/**
 * A fit with its data and all else that was found out about it: what a result directory and a report are made from.
 *
 * @param fit the fitted model
 * @param views the data that it was fitted to
 * @param fitSeconds how long the estimator alone took
 * @param labels what colours the plots
 * @param tuning the search that chose its options
 * @param significance the permutation test of its components
 * @param wilks Wilks' test of its canonical correlations
 * @param intervals its bootstrap
 * @param heldOut its cross-validation, or the nested one of the search
 * @param enrichment its gene-set enrichment
 * @param displayNames what the figures call the features
 */
public record Analysis(
        FittedModel fit,
        Views views,
        double fitSeconds,
        Optional<SampleTable> labels,
        Optional<Tuning<?>> tuning,
        Optional<Significance> significance,
        Optional<WilksTest> wilks,
        Optional<Intervals> intervals,
        Optional<HeldOut> heldOut,
        Optional<Enrichment> enrichment,
        DisplayNames displayNames) {
    /** Returns the analysis that is only a fit, of which the time is not known. */
    public static Analysis of(FittedModel fit, Views views) {
        return timed(fit, views, Double.NaN);
    }

    /** Fits the views, and notes how long that takes. */
    public static Analysis fit(Estimator<?> estimator, Views views, Progress progress) {
        long start = System.nanoTime();
        FittedModel fit = estimator.fit(views, progress);
        return timed(fit, views, (System.nanoTime() - start) / 1e9);
    }

    /** Returns this analysis with labels, which it puts in the order of the views' samples. */
    public Analysis withLabels(SampleTable table) {
        return copyWith(copy -> copy.labels = Optional.of(table.forSamples(views.ids())));
    }

    /** Returns this analysis with the search that chose its options. */
    public Analysis with(Tuning<?> search) {
        return with(search.heldOut()).copyWith(copy -> copy.tuning = Optional.of(search));
    }

    /** Returns this analysis with a permutation test. */
    public Analysis with(Significance test) {
        return copyWith(copy -> copy.significance = Optional.of(test));
    }

    /** Returns this analysis with Wilks' test. */
    public Analysis with(WilksTest test) {
        return copyWith(copy -> copy.wilks = Optional.of(test));
    }

    /** Returns this analysis with a bootstrap. */
    public Analysis with(Intervals bootstrap) {
        return copyWith(copy -> copy.intervals = Optional.of(bootstrap));
    }

    /** Returns this analysis with a cross-validation of its fit. */
    public Analysis with(HeldOut figures) {
        return copyWith(copy -> copy.heldOut = Optional.of(figures));
    }

    /** Returns this analysis with the result of a {@link GeneSetTest}. */
    public Analysis with(Enrichment geneSets) {
        return copyWith(copy -> copy.enrichment = Optional.of(geneSets));
    }

    /** Returns this analysis with the names that its figures show for features. Its tables keep the ids. */
    public Analysis with(DisplayNames names) {
        return copyWith(copy -> copy.displayNames = names);
    }

    /** Returns whether the fit has so many features for its samples that only held-out samples can show a link. */
    public boolean needsHeldOutSamples() {
        return Headline.needsHeldOutSamples(fit);
    }

    /** Returns the outputs of a streamed fit, led by the headline that an analysis has. */
    public static Outputs summarize(StreamedFit<?> streamed) {
        return Headline.prependTo(
                streamed.outputs(), streamed.model(), Optional.empty(), Optional.empty(), Optional.empty());
    }

    /** Returns the warnings of the fit and of every other step. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>(fit.warnings());
        tuning.ifPresent(search -> warnings.addAll(search.warnings()));
        intervals.ifPresent(bootstrap -> warnings.addAll(bootstrap.warnings()));
        if (tuning.filter(search -> search.trials().size() > 1).isPresent()
                && significance.filter(test -> !test.allowsForTuning()).isPresent()) {
            warnings.add(
                    "The p-values are too small, because the options were tuned on the same samples. Pass the Tuning"
                            + " to PermutationTest.test, in place of its estimator.");
        }
        if (fit.components() > 0
                && enrichment.filter(sets -> sets.results().isEmpty()).isPresent()) {
            warnings.add(
                    "No gene set was tested, since none has enough of the features that the fit used. Raise `topFeatures`, or lower `minSetSize`.");
        }
        return List.copyOf(warnings);
    }

    /** Works out the tables and figures of the fit, and adds those of the other steps. */
    public Outputs outputs() {
        Outputs.Builder outputs =
                fit.outputs(views).toBuilder().figure("warnings", warnings()).figure("fit_seconds", fitSeconds);
        Map<String, List<String>> confounds = new LinkedHashMap<>();
        views.names()
                .forEach(view ->
                        confounds.put(view, fit.scaling(view).confounds().names()));
        if (!confounds.values().stream().allMatch(List::isEmpty)) {
            outputs.figure("confounds", confounds);
        }
        List<String> groups = fit.scaling(views.names().get(0)).confounds().groups();
        if (!groups.isEmpty()) {
            outputs.figure("sample_groups", groups);
        }
        tuning.ifPresent(search -> outputs.figure("tuning", figures(search)));
        significance.ifPresent(
                test -> outputs.figure("p_values", test.pValues()).figure("permutations", test.permutations()));
        wilks.ifPresent(test -> outputs.table("wilks", test.toTable())
                .figure(
                        "wilks_p_values",
                        test.pValues().stream().limit(fit.components()).toList()));
        intervals.ifPresent(bootstrap -> add(bootstrap, outputs));
        enrichment.ifPresent(
                sets -> sets.views().forEach(view -> outputs.table("enrichment_" + view, sets.toTable(view))));
        return Headline.prependTo(outputs.build(), fit, significance, heldOut, intervals);
    }

    private static Analysis timed(FittedModel fit, Views views, double seconds) {
        return new Analysis(
                fit,
                views,
                seconds,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                DisplayNames.NONE);
    }

    private Analysis copyWith(Consumer<Copy> change) {
        Copy copy = new Copy();
        change.accept(copy);
        return new Analysis(
                fit,
                views,
                fitSeconds,
                copy.labels,
                copy.tuning,
                copy.significance,
                copy.wilks,
                copy.intervals,
                copy.heldOut,
                copy.enrichment,
                copy.displayNames);
    }

    /** The optional components, while one of them is replaced. */
    private final class Copy {
        Optional<SampleTable> labels = Analysis.this.labels;
        Optional<Tuning<?>> tuning = Analysis.this.tuning;
        Optional<Significance> significance = Analysis.this.significance;
        Optional<WilksTest> wilks = Analysis.this.wilks;
        Optional<Intervals> intervals = Analysis.this.intervals;
        Optional<HeldOut> heldOut = Analysis.this.heldOut;
        Optional<Enrichment> enrichment = Analysis.this.enrichment;
        DisplayNames displayNames = Analysis.this.displayNames;
    }

    private static Map<String, Object> figures(Tuning<?> search) {
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("criterion", search.criterion().inWords());
        figures.put("folds", search.folds());
        figures.put("repeats", search.repeats());
        figures.put("best", search.best().setting());
        figures.put("score", search.heldOut().score().mean());
        figures.put("standard_error", search.heldOut().score().standardError());
        figures.put("selection_score", search.best().mean());
        return figures;
    }

    private static void add(Intervals bootstrap, Outputs.Builder outputs) {
        bootstrap
                .weights()
                .forEach((view, ends) -> outputs.table("bootstrap/weights_lower_" + view, ends.lower())
                        .table("bootstrap/weights_upper_" + view, ends.upper()));
        bootstrap
                .loadings()
                .forEach((view, ends) -> outputs.table("bootstrap/loadings_lower_" + view, ends.lower())
                        .table("bootstrap/loadings_upper_" + view, ends.upper()));
        bootstrap.stability().forEach((view, shares) -> outputs.table("bootstrap/stability_" + view, shares));
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("resamples", bootstrap.resamples());
        figures.put("level", bootstrap.level());
        figures.put("held_out_lower", bootstrap.correlations().lower().toMatrix().data);
        figures.put("held_out_upper", bootstrap.correlations().upper().toMatrix().data);
        outputs.figure("bootstrap", figures);
    }
}
