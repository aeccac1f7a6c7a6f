package parallax.inference.internal.initialization;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.internal.structure.BilinearForm;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Svd;
import parallax.tensor.Tensor;

/**
 * Pilot paths from random directions of the factors, beside the one from their SVD. The SVD ranks factors by variance, and a model with unequal
 * noise does not, so it can lie in a minor mode. This runs before {@link PilotFit}, since the rewrites fit their coordinates to one mode.
 */
final class FactorSearch {
    /** They miss a mode that attracts half of the random starts in 1 of 64 fits. */
    private static final int RANDOM_PATH_COUNT = 6;

    /** Two sets of factors span one subspace if the cosine of every principal angle exceeds this. */
    private static final double MIN_COSINE = 0.9;

    /** The coordinates of the best mode of {@code searched}, and what {@code explain()} reports. */
    record Result(FactorGraph searched, Map<Expr, Tensor> estimate, String description) {
        /** The estimate, if no rewrite has changed the density or its coordinates since. */
        Optional<Map<Expr, Tensor>> findEstimate(FactorGraph joint) {
            return joint.terms().equals(searched.terms()) && joint.unknowns().equals(searched.unknowns())
                    ? Optional.of(estimate)
                    : Optional.empty();
        }
    }

    private final FactorGraph joint;
    private final List<LowRankInitializer> initializers;
    private final boolean ranksByDensity;
    private final Target target;
    private final LogDensity density;
    private final UniformRandomProvider random;

    /** For each mode so far, an orthonormal basis of each product's factors. */
    private final List<List<DMatrixRMaj>> subspaces = new ArrayList<>();

    private FactorSearch(FactorGraph joint, List<LowRankInitializer> initializers, boolean ranksByDensity, long seed) {
        this.joint = joint;
        this.initializers = initializers;
        this.ranksByDensity = ranksByDensity;
        target = ranksByDensity ? Target.withoutJacobian(joint) : Target.of(joint);
        density = target.newDensity();
        random = RandomStreams.of(seed);
    }

    /**
     * Moves the starts of {@code joint} to a better mode, if a random path finds one.
     *
     * @param ranksByDensity whether the best mode has the highest density of the sites, as for MAP, and not the most mass
     * @return empty if there is nothing to search
     */
    static Optional<Result> run(
            FactorGraph joint, List<LowRankInitializer> initializers, boolean ranksByDensity, long seed) {
        List<LowRankInitializer> searchable = initializers.stream()
                .filter(initializer -> isSearchable(joint, initializer.getProduct()))
                .toList();
        return searchable.isEmpty()
                        || !joint.discreteSites().isEmpty()
                        || !joint.trace().subsamples().isEmpty()
                        || joint.hasUnboundData()
                ? Optional.empty()
                : Optional.of(new FactorSearch(joint, searchable, ranksByDensity, seed).findBestMode());
    }

    private static boolean isSearchable(FactorGraph joint, BilinearForm product) {
        List<UnconstrainedParameter> members = listMembers(joint, product);
        return product.factor().size() > 0
                && !members.isEmpty()
                && members.stream().noneMatch(FactorSearch::hasUserStart);
    }

    private static List<UnconstrainedParameter> listMembers(FactorGraph joint, BilinearForm product) {
        return joint.unknowns().stream()
                .filter(unknown -> product.involves(unknown.site()) && unknown.isPlain())
                .toList();
    }

    private static boolean hasUserStart(UnconstrainedParameter unknown) {
        return unknown.start().isGiven() || unknown.site().isPointEstimate();
    }

    private Result findBestMode() {
        PreconditionedLbfgs first = runPath(joint);
        subspaces.add(computeBases(first.getPoint()));
        PreconditionedLbfgs best = first;
        for (int index = 0; index < RANDOM_PATH_COUNT; index++) {
            PreconditionedLbfgs path = runRandomPath();
            if (path != null && !isInKnownSubspace(path.getPoint())) {
                subspaces.add(computeBases(path.getPoint()));
                best = computeScore(path) > computeScore(best) ? path : best;
            }
        }
        Map<Expr, Tensor> estimate = target.split(best.getPoint());
        for (UnconstrainedParameter unknown : joint.unknowns()) {
            if (!best.equals(first) && !hasUserStart(unknown)) {
                Expr centre = Expr.of(Objects.requireNonNull(estimate.get(unknown.coordinates())));
                joint.update(unknown.startingAt(centre, unknown.start().radius()));
            }
        }
        return new Result(
                joint.copy(),
                estimate,
                (RANDOM_PATH_COUNT + 1) + " paths reached " + subspaces.size()
                        + (subspaces.size() == 1 ? " subspace" : " subspaces") + ", and the best began "
                        + (best.equals(first) ? "at the SVD" : "in random directions"));
    }

    /** Null if the density is not finite about the start, as where the product must be positive. */
    private @Nullable PreconditionedLbfgs runRandomPath() {
        FactorGraph restarted = joint.copy();
        initializers.forEach(initializer -> initializer.startInRandomDirections(restarted, random));
        try {
            return runPath(restarted);
        } catch (BadInputException noFiniteStart) {
            return null;
        }
    }

    private PreconditionedLbfgs runPath(FactorGraph started) {
        return PilotEstimate.runPath(
                density,
                new StartSampler(Target.of(started)),
                PilotEstimate.ROUGH_ITERATIONS,
                random,
                this::isInKnownSubspace);
    }

    private double computeScore(PreconditionedLbfgs path) {
        return ranksByDensity ? StartSampler.evaluateIfFinite(density, path.getPoint()) : path.estimateLogMass();
    }

    /** Rotations leave a mode no single point, so modes are compared by subspace. */
    private boolean isInKnownSubspace(double[] point) {
        List<DMatrixRMaj> bases = computeBases(point);
        return subspaces.stream()
                .anyMatch(known -> IntStream.range(0, bases.size())
                        .allMatch(index -> Arrays.stream(
                                        Svd.of(Products.transposeTimes(known.get(index), bases.get(index)))
                                                .values())
                                .allMatch(cosine -> cosine > MIN_COSINE)));
    }

    private List<DMatrixRMaj> computeBases(double[] point) {
        Map<Expr, Tensor> blocks = target.split(point);
        return initializers.stream()
                .map(initializer -> computeBasis(initializer.getProduct(), blocks))
                .toList();
    }

    /** Of the loadings in the units of their starts, or of the scores if no loadings are left. */
    private DMatrixRMaj computeBasis(BilinearForm product, Map<Expr, Tensor> blocks) {
        List<UnconstrainedParameter> members = listMembers(joint, product);
        DMatrixRMaj[] matrices = members.stream()
                .filter(unknown -> members.size() == 1 || !unknown.site().equals(product.scores()))
                .map(unknown -> Expr.of(Objects.requireNonNull(blocks.get(unknown.coordinates())))
                        .dividedBy(unknown.start().radius())
                        .onlyWhere(unknown.start().radius())
                        .value()
                        .toMatrix(unknown.site().shape().without(product.factor())))
                .toArray(DMatrixRMaj[]::new);
        return Svd.of(CommonOps_DDRM.concatRowsMulti(matrices)).u();
    }
}
