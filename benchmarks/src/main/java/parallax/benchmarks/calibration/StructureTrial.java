package parallax.benchmarks.calibration;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import parallax.benchmarks.calibration.SimulatedStudy.Truth;
import parallax.cca.Estimator;
import parallax.cca.Options;
import parallax.cca.bayesian.ArdEstimator;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.Gfa;
import parallax.cca.bayesian.VariationalBayesCca;

/** One fit of an estimator with automatic relevance determination to a study whose factors are known. */
public record StructureTrial(StudyDesign design, Truth truth, SimulatedStudy study, ArdFit fit) {
    static final List<ArdEstimator<?>> ESTIMATORS = List.of(Gfa.defaults(), VariationalBayesCca.defaults());

    static StructureTrial run(ArdEstimator<?> estimator, StudyDesign design, Truth truth) {
        return run(estimator, design, truth, SimulatedStudy.draw(design, truth));
    }

    /** Fits a study of this design, with the design's bound on the factors. */
    public static StructureTrial run(ArdEstimator<?> estimator, StudyDesign design, Truth truth, SimulatedStudy study) {
        Estimator<ArdFit> bounded = design.spareFactors().isPresent()
                ? estimator.latentDimensions(
                        study.factors().size() + design.spareFactors().getAsInt())
                : estimator;
        return new StructureTrial(design, truth, study, bounded.fit(study.views()));
    }

    /** GFA must find each planted factor in exactly its views. VB-CCA's prior does not tell views apart, so it must find their number. */
    public boolean isCorrect() {
        return switch (truth) {
            case NOISE -> fit.components() == 0;
            case INDEPENDENT -> fit.sharedComponents().isEmpty();
            case PLANTED ->
                fit.method().equals("gfa")
                        ? count(listFoundFactors()).equals(count(study.factors()))
                        : fit.components() == study.factors().size();
        };
    }

    List<Set<String>> listFoundFactors() {
        return IntStream.range(0, fit.components())
                .mapToObj(factor -> Set.copyOf(fit.viewsOf(factor)))
                .toList();
    }

    List<String> listStrata() {
        return design.listStrata(fit.options().get(Options.LATENT_DIMENSIONS));
    }

    private static Map<Set<String>, Long> count(List<Set<String>> factors) {
        return factors.stream().collect(Collectors.groupingBy(factor -> factor, Collectors.counting()));
    }
}
