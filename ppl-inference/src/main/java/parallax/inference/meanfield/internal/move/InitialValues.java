package parallax.inference.meanfield.internal.move;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.distribution.Noise;
import parallax.distribution.PointEstimate;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.InitStrategy;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.PointEstimates;
import parallax.inference.meanfield.internal.formulation.Formulation;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.Randomness;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The point masses at which an {@link InitStrategy} starts the nodes. */
public final class InitialValues {
    /** The products of larger statistics overflow. */
    private static final double MAX_MAGNITUDE = 1e40;

    private final Trace trace;
    private final Formulation formulation;
    private final LogJoint joint;

    /** The nodes before any compression. */
    private final List<Node> nodes;

    private final InitStrategy strategy;

    /** The values that the user gave, by the variables of their sites. */
    private final Map<Expr, Expr> given = new HashMap<>();

    public InitialValues(Trace trace, Formulation formulation, List<Node> nodes, InitStrategy strategy) {
        this.nodes = nodes;
        this.trace = trace;
        this.formulation = formulation;
        joint = formulation.getJoint();
        this.strategy = strategy;
        strategy.values().forEach((name, value) -> {
            if (trace.site(name) instanceof Site.Latent site) {
                given.put(site.value(), Expr.of(value.arranged(site.shape())));
            }
        });
    }

    public InitStrategy getStrategy() {
        return strategy;
    }

    /** Whether a given value spans {@code dim}, whose indices then cannot be compressed. */
    public boolean spans(Dim dim) {
        return given.values().stream().anyMatch(value -> value.shape().contains(dim));
    }

    /** The point mass of each node of {@code elbo} that has a given or a drawn value. */
    Map<Node, VariationalFactor> createFactors(Elbo elbo, UniformRandomProvider random) {
        Map<Expr, Expr> values = new HashMap<>(given);
        Map<Node, VariationalFactor> factors = new LinkedHashMap<>();
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            Expr value = given.containsKey(site.value()) ? given.get(site.value()) : createDraw(site);
            if (site.isPointEstimate()) {
                values.putIfAbsent(site.value(), site.draw());
            } else if (value != null) {
                value = Expr.of(Graphs.evaluate(
                                List.of(Graphs.substitute(value, values)), Map.of(), new Randomness(random.nextLong()))
                        .get(0));
                values.put(site.value(), value);
            }
        }
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            if (!site.isPointEstimate() && values.containsKey(site.value())) {
                Node node = elbo.node(joint.nodeOf(site));
                factors.put(node, createPointMass(site, node, values));
            }
        }
        return factors;
    }

    /** The approximation with the point estimates at their given or initial values. */
    VariationalPosterior addPointEstimates(PointEstimates estimates, VariationalPosterior approximation) {
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            Expr value = given.get(site.value());
            if (value != null
                    && site.distribution() instanceof PointEstimate declared
                    && !PointEstimate.isInterior(declared.support(), value)) {
                throw createException(site, "it must be " + declared.support() + ", strictly inside");
            }
        }
        return estimates.moveTo(estimates.family().computeInitialCoordinates(given), approximation);
    }

    private @Nullable Expr createDraw(Site.Latent site) {
        if (strategy.kind() == InitStrategy.Kind.UNIFORM
                && site.distribution().support() instanceof Support.Continuous support) {
            Shape free = site.shape().without(support.eventShape()).with(support.freeShape());
            return support.constrain(
                            Noise.of(site.name(), free).uniform().times(4).minus(2))
                    .value();
        }
        return strategy.kind() == InitStrategy.Kind.PRIOR ? site.draw() : null;
    }

    private VariationalFactor createPointMass(Site.Latent site, Node node, Map<Expr, Expr> values) {
        Expr value = Graphs.substitute(site.value(), values);
        Support support = site.distribution().support();
        if (!support.contains(value).isAll(1)) {
            throw createException(site, "it must be " + support);
        }
        Expr x = Graphs.substitute(formulation.getCoordinates(site).inverse(), values)
                .minus(joint.originOf(site));
        if (!x.isConstant()) {
            throw createException(site, "the states of its scan also depend on " + Graphs.variables(List.of(x)));
        }
        Map<Statistic, DenseArray> statistics = new EnumMap<>(Statistic.class);
        for (Statistic statistic : Statistic.values()) {
            if (node.family().has(statistic) && statistic != Statistic.SQUARE) {
                DenseArray array = computeStatistic(nodes.get(node.id()), statistic, x);
                if (!(Vectors.maxAbs(array.cells) < MAX_MAGNITUDE)
                        || (statistic == Statistic.LOG
                                && node.family() instanceof GammaFamily
                                && Vectors.maxAbs(array.cells) > Math.log(MAX_MAGNITUDE))) {
                    throw createException(
                            site,
                            "it is on the boundary of its support or beyond 1e40 in scale, as a draw from a vague prior can be");
                }
                // Compression leaves fewer rows, which are exchangeable.
                int rowCount = array.sizes.length == 0 ? 0 : node.sizes(statistic)[0];
                statistics.put(statistic, rowCount == 0 ? array : array.select(0, Matrices.indices(rowCount)));
            }
        }
        if (!node.family().has(Statistic.SQUARE)) {
            return Expectations.provisional(statistics);
        }
        return GaussianFactor.around(node, Objects.requireNonNull(statistics.get(Statistic.VALUE)), 0);
    }

    private static DenseArray computeStatistic(Node node, Statistic statistic, Expr x) {
        return DenseArray.wrap(
                node.sizes(statistic),
                node.computeStatistic(statistic, x)
                        .value()
                        .arranged(node.shapeOf(statistic))
                        .toArray());
    }

    private BadInputException createException(Site site, String reason) {
        return new BadInputException("Site \"" + site.name() + "\" cannot start at its "
                + (given.containsKey(site.value()) ? "given" : "drawn") + " value: " + reason
                + ". Change `startingAt` or `initStrategy`.");
    }
}
