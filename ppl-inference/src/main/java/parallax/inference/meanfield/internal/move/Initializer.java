package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.LogisticBound;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PointEstimateFamily;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.AuxiliaryFamily;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.JointFamily;
import parallax.inference.meanfield.internal.elbo.NodeMessages;
import parallax.inference.meanfield.internal.elbo.PointEstimates;
import parallax.inference.meanfield.internal.elbo.SurrogateFamily;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.inference.meanfield.internal.structured.ConditionalGaussianFamily;
import parallax.inference.meanfield.internal.structured.SpikeAndSlabFamily;
import parallax.numerics.internal.Vectors;

/** Creates a start: the {@link InitialValues}, and elsewhere the priors, with each symmetry broken that is a fixed point of the updates. */
public final class Initializer {
    /** Lloyd's iterations, which sweeps cannot replace once each component has fitted its factors to the wrong rows. */
    private static final int KMEANS_ITERATIONS_BEFORE_PRODUCT = 4;

    private final Elbo elbo;
    private final InitialValues initialValues;
    private final UniformRandomProvider random;
    private final List<BilinearProduct> svdProducts;
    private final List<FactorProduct> leastSquaresProducts;
    private final Map<Node, VariationalFactor> pointMasses;
    private final List<String> steps = new ArrayList<>();
    private final Map<BilinearProduct, double[]> eigenvalues = new HashMap<>();
    private VariationalPosterior approximation;

    /**
     * An initial approximation.
     *
     * @param eigenvalues those of the {@link SvdInitializer.Result} of each product that starts at its SVD
     */
    public record Start(
            Elbo elbo,
            VariationalPosterior approximation,
            Map<BilinearProduct, double[]> eigenvalues,
            String description) {}

    private Initializer(
            Elbo elbo, List<FactorProduct> products, InitialValues initialValues, UniformRandomProvider random) {
        this.elbo = elbo;
        this.initialValues = initialValues;
        this.random = random;
        svdProducts = products.stream()
                .flatMap(product -> Stream.ofNullable(product.bilinear()))
                .filter(product -> Heuristic.SVD_START.isEnabled())
                .toList();
        // Least squares ignores the priors, so it would lose an orientation that their means give.
        leastSquaresProducts = products.stream()
                .filter(product -> product.bilinear() == null
                        && !ScaleMove.findAll(product, elbo).isEmpty()
                        && Heuristic.LEAST_SQUARES_START.isEnabled())
                .toList();
        pointMasses = initialValues.createFactors(elbo, random);
        approximation = VariationalPosterior.none(elbo.nodes().size());
    }

    public static Start createStart(
            Elbo elbo, List<FactorProduct> products, InitialValues initialValues, UniformRandomProvider random) {
        return new Initializer(elbo, products, initialValues, random).run();
    }

    private Start run() {
        InitStrategy strategy = initialValues.getStrategy();
        steps.add(strategy.toString());
        startAtPriors();
        applyPointMasses();
        if (strategy.kind() == InitStrategy.Kind.PILOT) {
            svdProducts.forEach(this::startAtSvd);
            startAtLeastSquares();
            elbo.nodes(SpikeAndSlabFamily.class).stream()
                    .filter(node -> !isInProduct(node))
                    .forEach(this::startSparseEffect);
            elbo.nodes(CategoricalFamily.class)
                    .forEach(node -> assignRows(
                            node,
                            other -> (!isInProduct(other) || isConditional(other))
                                    && !(other.family() instanceof SurrogateFamily),
                            0));
        }
        if (!pointMasses.isEmpty()) {
            applyPointMasses();
            // The first sweep may overwrite a point mass before any other node has seen it.
            // Random values are a poor point at which to expand a density, whose Newton step could overflow.
            update(node -> !hasPointMass(node)
                    && !(node.family() instanceof SurrogateFamily
                            && strategy.values().isEmpty()));
        } else if (!elbo.nodes(LogisticBound.class).isEmpty()
                && svdProducts.isEmpty()
                && Heuristic.GAUSSIANS_BEFORE_BOUND.isEnabled()) {
            // A bound that was set by vague priors would be too flat to move them, so the Gaussians go first.
            update(node -> node.family() instanceof GaussianMomentsFamily);
        }
        // This comes last, since k-means++ would take the jitter for a difference between components.
        PointEstimates.find(elbo)
                .ifPresent(estimates -> approximation = estimates.moveIfValid(
                        estimates.family().perturb(estimates.getCoordinates(approximation), random), approximation));
        return new Start(elbo, approximation, eigenvalues, String.join("; ", steps));
    }

    private void update(Predicate<Node> updated) {
        approximation = elbo.update(elbo.schedule().stream().filter(updated).toList(), approximation);
    }

    private void applyPointMasses() {
        approximation = approximation.with(pointMasses);
        for (Node node : elbo.nodes(JointFamily.class)) {
            if (hasPointMass(node)) {
                approximation = ((JointFamily) node.family()).initialize(node, elbo, approximation);
            }
        }
    }

    private boolean hasPointMass(Node node) {
        return pointMasses.keySet().stream()
                .anyMatch(given -> elbo.getOwner(given).id() == node.id());
    }

    private void startAtSvd(BilinearProduct product) {
        Predicate<Node> isOther = node -> !product.members().contains(node.id()) && !isBound(node);
        setToZero(product.members());
        fitLikelihood(isOther);
        SvdInitializer.Result result = SvdInitializer.of(product, elbo, approximation, random);
        approximation = result.approximation();
        update(isOther.and(node -> !(node.family() instanceof GaussianMomentsFamily)));
        // Even with one side given, the SVD gives the noise its scale.
        if (product.members().stream().map(elbo::node).noneMatch(this::hasPointMass)) {
            eigenvalues.put(product, result.eigenvalues());
            steps.add("a truncated SVD for \"" + elbo.node(product.scores()).name() + "\" and its loadings");
        }
    }

    /** The rows of a mixture are assigned first, while the products are zero, and each component then fits its own rows. */
    private void startAtLeastSquares() {
        if (leastSquaresProducts.isEmpty()) {
            return;
        }
        List<Integer> members = leastSquaresProducts.stream()
                .flatMap(product -> product.listMembers().stream())
                .distinct()
                .toList();
        Predicate<Node> isOther =
                node -> !isInProduct(node) && !isBound(node) && !(node.family() instanceof CategoricalFamily);
        setToZero(members);
        for (Node choice : elbo.nodes(CategoricalFamily.class)) {
            if (isInLikelihood(choice)) {
                assignRows(choice, isOther.and(this::isInLikelihood), KMEANS_ITERATIONS_BEFORE_PRODUCT);
            }
        }
        fitLikelihood(isOther);
        List<Node> scales = elbo.schedule().stream()
                .filter(isOther.and(node -> !(node.family() instanceof GaussianMomentsFamily)))
                .toList();
        approximation =
                new LeastSquaresInitializer(elbo, random).fitProducts(leastSquaresProducts, scales, approximation);
        steps.add("alternating least squares for "
                + members.stream().map(id -> '"' + elbo.node(id).name() + '"').collect(Collectors.joining(", ")));
    }

    /** The effects start at zero, with the noise of the whole data. The slabs' precisions take the scale of the marginal least-squares estimates. */
    private void startSparseEffect(Node effect) {
        setToZero(List.of(effect.id()));
        fitLikelihood(node -> !(node.family() instanceof SpikeAndSlabFamily) && !isInProduct(node) && !isBound(node));
        DenseArray linear = elbo.message(effect.id(), Statistic.VALUE, approximation);
        double[] precisions = elbo.computeCellPrecisions(effect, approximation).cells;
        DenseArray estimates =
                linear.generate(cell -> precisions[cell] > 0 ? linear.cells[cell] / precisions[cell] : 0);
        VariationalFactor zero = approximation.get(effect.id());
        approximation = elbo.assign(GaussianFactor.around(effect, estimates, 0), approximation)
                .with(effect.id(), zero);
        approximation = ((SpikeAndSlabFamily) effect.family()).updatePriors(elbo, approximation);
    }

    private void assignRows(Node choice, Predicate<Node> updated, int iterationCount) {
        if (!pointMasses.containsKey(choice)) {
            new KMeansPlusPlusInitializer(elbo, choice, updated, random)
                    .assignRows(approximation, iterationCount)
                    .ifPresent(assigned -> {
                        approximation = assigned;
                        steps.add("k-means++ for \"" + choice.name() + "\"");
                    });
        }
    }

    private void setToZero(List<Integer> ids) {
        for (int id : ids) {
            Node node = elbo.node(id);
            approximation = approximation.with(
                    id, GaussianFactor.around(node, DenseArray.zeros(node.sizes(Statistic.VALUE)), 0));
        }
    }

    /** Fits those of the {@code updated} nodes that explain the data, such as intercepts and noise. */
    private void fitLikelihood(Predicate<Node> updated) {
        update(updated.and(this::isInLikelihood));
        // The second round frees an intercept from a first guess of the noise that may be in the wrong units.
        if (Heuristic.SVD_SECOND_INTERCEPT_UPDATE.isEnabled()) {
            update(updated.and(this::isInLikelihood));
        }
    }

    private void startAtPriors() {
        PointEstimates.find(elbo)
                .ifPresent(estimates -> approximation = initialValues.addPointEstimates(estimates, approximation));
        for (Node node : elbo.nodes(SurrogateFamily.class)) {
            approximation = ((SurrogateFamily) node.family()).initialize(node, elbo, approximation);
        }
        // A helper comes after its site, whose prior may need it.
        for (Node node : elbo.nodes()) {
            if (node.family() instanceof CategoricalFamily) {
                DenseArray even = DenseArray.zeros(node.sizes(Statistic.VALUE))
                        .map(zero -> 1 / node.block().cells());
                approximation = approximation.with(node.id(), Expectations.provisional(Map.of(Statistic.VALUE, even)));
            } else if (node.family() instanceof BernoulliFamily
                    && !elbo.getOwner(node).equals(node)) {
                DenseArray on = DenseArray.zeros(node.sizes(Statistic.VALUE)).map(zero -> 1);
                approximation = approximation.with(node.id(), Expectations.provisional(Map.of(Statistic.VALUE, on)));
            } else if (node.family() instanceof LogisticBound) {
                approximation = approximation.with(
                        node.id(), node.family().start(node, statistic -> DenseArray.zeros(node.sizes(statistic))));
            }
        }
        for (Node node : elbo.nodes()) {
            if (!(node.family() instanceof CategoricalFamily
                    || node.family() instanceof LogisticBound
                    || node.family() instanceof AuxiliaryFamily
                    || node.family() instanceof SurrogateFamily
                    || node.family() instanceof PointEstimateFamily)) {
                startAtPrior(node);
            }
        }
    }

    private void startAtPrior(Node node) {
        VariationalPosterior known = approximation;
        List<Term> own = elbo.termsOf(node.id()).stream()
                .filter(term -> term.site().name().equals(node.name()))
                .toList();
        approximation = known.with(
                node.id(), node.family().start(node, statistic -> new NodeMessages(node, own, known).to(statistic)));
        if (node.family() instanceof JointFamily joint) {
            approximation = joint.initialize(node, elbo, approximation);
        }
        if (approximation.get(node.id()) instanceof GaussianFactor gaussian && multipliesAnother(node)) {
            // Zero is a fixed point of a product.
            ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
            double sd = Math.min(1, Math.sqrt(Vectors.maxAbs(gaussian.covariance().cells)));
            approximation = elbo.assign(
                    GaussianFactor.around(node, gaussian.mean().map(mean -> mean + sd * normal.sample()), 0),
                    approximation);
        }
    }

    /** Whether the node's square is weighted by that of another Gaussian, in a product that has no SVD. */
    private boolean multipliesAnother(Node node) {
        return svdProducts.stream().noneMatch(product -> product.members().contains(node.id()))
                && elbo.termsOf(node.id()).stream()
                        .anyMatch(term ->
                                term.uses().get(term.positionOf(node.id())).is(Statistic.SQUARE)
                                        && term.uses().stream()
                                                        .filter(this::isGaussianSquare)
                                                        .count()
                                                > 1);
    }

    private boolean isGaussianSquare(Use use) {
        return use.is(Statistic.SQUARE) && elbo.node(use.node()).family() instanceof GaussianMomentsFamily;
    }

    private boolean isInProduct(Node node) {
        return svdProducts.stream().anyMatch(product -> product.members().contains(node.id()))
                || leastSquaresProducts.stream()
                        .anyMatch(product -> product.listMembers().contains(node.id()));
    }

    private boolean isInLikelihood(Node node) {
        return elbo.termsOf(node.id()).stream().anyMatch(Term::isLikelihood);
    }

    private static boolean isConditional(Node node) {
        return node.family() instanceof ConditionalGaussianFamily;
    }

    /** Whether the node holds the coefficients of a quadratic, which keep their initial values until the first sweep. */
    private static boolean isBound(Node node) {
        return node.family() instanceof LogisticBound || node.family() instanceof SurrogateFamily;
    }
}
