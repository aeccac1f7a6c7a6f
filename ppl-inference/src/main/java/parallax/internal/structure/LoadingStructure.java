package parallax.internal.structure;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Bernoulli;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;

/**
 * The prior of a table's loadings, where they are a site with a scale, or such a site times a Bernoulli one.
 *
 * @param factorPrecision the part of the site's prior precision that is the same for all features; null if there is none
 * @param localPrecision the rest of it, if that is learnt for each loading, as under a horseshoe; otherwise null
 * @param switches the Bernoulli site; null if there is none
 */
public record LoadingStructure(
        @Nullable Expr factorPrecision,
        @Nullable Expr localPrecision,
        @Nullable Expr switches) {
    private static final LoadingStructure UNKNOWN = new LoadingStructure(null, null, null);

    /** Analyses {@code loadings}, which span the features and {@code factor}. */
    public static LoadingStructure of(Trace trace, Expr loadings, Dim factor) {
        List<Expr> operands = loadings.is(Functions.MULTIPLY) ? loadings.args() : List.of(loadings);
        Map<Boolean, List<Site.Latent>> byIsSwitch = trace.sites(Site.Latent.class).stream()
                .filter(site -> operands.contains(site.value()))
                .collect(Collectors.partitioningBy(site -> site.distribution() instanceof Bernoulli));
        List<Site.Latent> switches = byIsSwitch.getOrDefault(true, List.of());
        List<Site.Latent> slabs = byIsSwitch.getOrDefault(false, List.of());
        if (slabs.size() != 1 || switches.size() + 1 != operands.size()) {
            return UNKNOWN;
        }
        Expr switchValue = switches.isEmpty() ? null : switches.get(0).value();
        return ModelStructure.findScales(slabs.get(0)).stream()
                .findFirst()
                .map(scale -> {
                    double power = -2.0 / scale.power();
                    return new LoadingStructure(
                            multiply(listOperands(scale.value()).filter(operand -> isSharedByFeatures(operand, factor)))
                                    .map(product -> product.pow(power))
                                    .orElse(null),
                            multiply(listOperands(scale.value())
                                            .filter(operand -> !isSharedByFeatures(operand, factor)))
                                    .filter(product -> !product.isConstant()
                                            && product.shape().contains(factor))
                                    .map(product -> product.pow(power))
                                    .orElse(null),
                            switchValue);
                })
                .orElse(new LoadingStructure(null, null, switchValue));
    }

    /** Whether each factor has a learnt precision: automatic relevance determination. */
    boolean learnsRelevance(Dim factor) {
        return factorPrecision != null
                && !factorPrecision.isConstant()
                && factorPrecision.shape().contains(factor);
    }

    /**
     * The probability that each loading is not zero; empty unless the prior is sparse. Under local precisions it is the share of the
     * posterior precision that the data gives, 1 less the shrinkage coefficient of Carvalho, Polson and Scott (2010).
     *
     * @param information the precision that the data gives each loading
     */
    public Optional<Expr> computeInclusion(Supplier<Expr> information) {
        if (switches != null || localPrecision == null) {
            return Optional.ofNullable(switches);
        }
        Expr precision = factorPrecision == null ? localPrecision : localPrecision.times(factorPrecision);
        return Optional.of(precision.dividedBy(information.get()).plus(1).pow(-1));
    }

    private static boolean isSharedByFeatures(Expr value, Dim factor) {
        return value.shape().without(factor).isScalar();
    }

    private static Stream<Expr> listOperands(Expr product) {
        return product.is(Functions.MULTIPLY)
                ? product.args().stream().flatMap(LoadingStructure::listOperands)
                : Stream.of(product);
    }

    private static Optional<Expr> multiply(Stream<Expr> operands) {
        return operands.reduce(Expr::times);
    }
}
