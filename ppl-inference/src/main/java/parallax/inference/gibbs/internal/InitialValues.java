package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.alignment.internal.Orientation;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Bernoulli;
import parallax.distribution.Noise;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.inference.InitStrategy;
import parallax.inference.internal.initialization.DataScaleInitializer;
import parallax.inference.internal.initialization.LowRankInitializer;
import parallax.internal.structure.BilinearForm;
import parallax.model.Site;
import parallax.numerics.Randomness;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Draws the values of the latent sites at which a chain begins. */
final class InitialValues {
    /** Widely spread noise scales would make the first factors fit a few arbitrary features. */
    private static final double SCALE_SPREAD_WITH_SVD = 0.25;

    /** Of the products that have no sparse orientation. */
    private final List<LowRankInitializer> rotatingFactors = new ArrayList<>();

    private double scaleSpread = 1;
    private final FactorGraph graph;
    private final InitStrategy strategy;
    private final Map<Expr, Expr> given = new HashMap<>();

    /** The switches of slabs that are integrated out. They start off, and any others on, since a vague slab that is off never returns. */
    private final Set<Site.Latent> collapsedSwitches;

    InitialValues(SweepPlan plan, InitStrategy strategy) {
        graph = plan.getModel().graph().copy();
        this.strategy = strategy;
        collapsedSwitches = plan.getSlabs().stream()
                .map(slab -> plan.getModel().getSite(slab.switches()))
                .collect(Collectors.toSet());
        if (strategy.kind() == InitStrategy.Kind.PILOT) {
            new DataScaleInitializer(graph).initialize();
            plan.getProducts().forEach(this::startAtSvd);
        }
        strategy.values().forEach((name, value) -> {
            if (graph.trace().site(name) instanceof Site.Latent site) {
                given.put(site.value(), Expr.of(value.arranged(site.shape())));
            }
        });
        strategy.values().forEach((name, value) -> graph.startAt(name, value, given));
        for (Site.Latent site : graph.discreteSites()) {
            Expr value = given.get(site.value());
            if (value != null && !site.distribution().support().contains(value).isAll(1)) {
                throw new BadInputException("Site \"" + site.name() + "\" cannot start at " + value.value()
                        + ": it must be " + site.distribution().support() + ".");
            }
        }
    }

    private void startAtSvd(FactorProduct product) {
        Dim factor = product.factor();
        List<BilinearForm.Table> tables = new ArrayList<>();
        for (FactorProduct.Table table : product.tables()) {
            Shape rows = product.scores().shape().without(factor);
            Shape features = table.loadings().shape().without(factor);
            if (!(table.site() instanceof Site.Observed data
                    && data.value().isConstant()
                    && rows.rank() == 1
                    && features.rank() == 1
                    && data.shape().rank() == 2
                    && data.shape().hasSameDims(rows.with(features)))) {
                return;
            }
            if (!data.present().isAll(0)) {
                tables.add(new BilinearForm.Table(data, table.loadings()));
            }
        }
        if (tables.isEmpty()) {
            return;
        }
        LowRankInitializer initializer = new LowRankInitializer(new BilinearForm(product.scores(), factor, tables));
        initializer.startAtSvd(graph);
        scaleSpread = SCALE_SPREAD_WITH_SVD;
        if (product.isLinear()) {
            rotatingFactors.add(initializer);
        } else {
            rotateToVarimax(product);
        }
        // Otherwise the first draw of the loadings, under a prior in other units, would forget the SVD.
        for (Site.Latent loadings : product.listLoadings()) {
            UnconstrainedParameter.Start start = findUnknown(graph, loadings).start();
            FactorProduct.findScaleSite(graph.trace(), loadings).ifPresent(site -> {
                Shape others = loadings.shape().without(site.shape());
                Expr variance = Reduce.total(
                                start.centre().square().plus(start.radius().square()), others)
                        .dividedBy(others.cells());
                graph.update(findUnknown(graph, site)
                        .startingAt(
                                variance.log()
                                        .times(FactorProduct.getScale(loadings).power() / 2.0),
                                Expr.of(1)));
            });
        }
    }

    /** Sparse loadings have one orientation, which a chain would take very long to reach from the principal axes. */
    private void rotateToVarimax(FactorProduct product) {
        Dim factor = product.factor();
        DMatrixRMaj stacked = CommonOps_DDRM.concatRowsMulti(product.listLoadings().stream()
                .map(site -> {
                    UnconstrainedParameter.Start start =
                            findUnknown(graph, site).start();
                    return start.centre()
                            .dividedBy(start.radius())
                            .expand(site.shape())
                            .value()
                            .toMatrix(site.shape().without(factor));
                })
                .toArray(DMatrixRMaj[]::new));
        DMatrixRMaj rotation =
                Orientation.of(stacked, List.of(Matrices.indices(factor.size())), true, true, stacked.numRows);
        Expr matrix = Expr.of(Tensor.wrap(Shape.of(factor.twin(), factor), rotation.data));
        for (Site.Latent member : product.listMembers()) {
            UnconstrainedParameter unknown = findUnknown(graph, member);
            Expr centre = unknown.start().centre().expand(member.shape());
            graph.update(unknown.startingAt(
                    centre.rename(factor, factor.twin()).dot(matrix, factor.twin()),
                    unknown.start().radius()));
        }
    }

    private static UnconstrainedParameter findUnknown(FactorGraph graph, Site.Latent site) {
        return graph.unknowns().stream()
                .filter(unknown -> unknown.site().equals(site))
                .findFirst()
                .orElseThrow();
    }

    private Expr drawCoordinates(UnconstrainedParameter unknown) {
        UnconstrainedParameter.Start start = unknown.start();
        Expr offset = Noise.of(unknown.site().name(), unknown.coordinates().shape())
                .uniform()
                .times(2)
                .minus(1)
                .times(start.radius());

        return start.centre().plus(offset.times(unknown.isPlain() ? 1 : scaleSpread));
    }

    /**
     * The value of each latent site's variable, and of each continuous one's coordinates.
     *
     * @param usesSvd whether factors without a sparse orientation begin at the SVD, and not in random directions
     */
    Map<Expr, Tensor> draw(UniformRandomProvider random, boolean usesSvd) {
        FactorGraph started = graph.copy();
        if (!usesSvd) {
            rotatingFactors.forEach(initializer -> initializer.startInRandomDirections(started, random));
        }
        Map<Expr, Tensor> values = new HashMap<>();
        Randomness randomness = new Randomness(random.nextLong());
        BiConsumer<Expr, Expr> define = (variable, value) -> values.put(
                variable,
                Graphs.evaluate(List.of(value), values, randomness).get(0).arranged(variable.shape()));
        for (Site.Latent site : graph.trace().sites(Site.Latent.class)) {
            Expr value = given.get(site.value());
            if (value == null && strategy.kind() == InitStrategy.Kind.PRIOR) {
                value = site.draw();
            }
            if (!(site.distribution().support() instanceof Support.Continuous support)) {
                boolean isOn = site.distribution() instanceof Bernoulli && !collapsedSwitches.contains(site);
                define.accept(site.value(), value == null ? Expr.of(isOn ? 1 : 0) : value);
                continue;
            }
            UnconstrainedParameter unknown = findUnknown(started, site);
            if (value == null) {
                define.accept(unknown.coordinates(), drawCoordinates(unknown));
                define.accept(site.value(), unknown.value());
            } else {
                define.accept(site.value(), value);
                define.accept(unknown.coordinates(), support.unconstrain(site.value()));
            }
        }
        return values;
    }
}
