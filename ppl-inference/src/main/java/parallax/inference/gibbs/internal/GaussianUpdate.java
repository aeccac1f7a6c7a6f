package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import parallax.distribution.Noise;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.family.Node;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Draws jointly Gaussian nodes from their conditional, by a block Cholesky factorisation. The first node is eliminated first, and keeps all of
 * its plates: so group effects beside a few coefficients take time linear in the number of groups.
 *
 * @param standardNoise gives noise over a shape
 * @param overrelaxation the correlation of each cell with its last value given the other nodes (Adler 1981); 0 for a plain draw
 */
record GaussianUpdate(
        List<Node> nodes, Shape sharedPlates, BiFunction<NodeVector, Noise, Expr> standardNoise, Expr overrelaxation)
        implements Update {
    /** A block may always take this much arithmetic. */
    private static final double FREE_COST = 1e5;

    /** And it may take this much for each cell of the data. */
    private static final double COST_PER_DATA_CELL = 20;

    static GaussianUpdate of(Node node) {
        return new GaussianUpdate(List.of(node), node.plates(), (vector, noise) -> noise.normal(), Expr.of(0));
    }

    /** Puts each node, largest first, into the block that stays cheapest with it, if any can afford it. */
    static List<GaussianUpdate> createBlocks(ConditionalModel model, List<Node> nodes) {
        List<GaussianUpdate> blocks = new ArrayList<>();
        double budget = FREE_COST + COST_PER_DATA_CELL * model.countDataCells();
        for (Node node : nodes.stream()
                .sorted(Comparator.comparingDouble(node -> -node.shape().cells()))
                .toList()) {
            GaussianUpdate alone = of(node);
            int bestIndex = -1;
            GaussianUpdate best = alone;
            for (int index = 0; index < blocks.size(); index++) {
                GaussianUpdate joined = blocks.get(index).join(model, node).orElse(null);
                if (joined != null
                        && joined.estimateCost()
                                <= budget + 2 * (blocks.get(index).estimateCost() + alone.estimateCost())
                        && (bestIndex < 0 || joined.estimateCost() < best.estimateCost())) {
                    bestIndex = index;
                    best = joined;
                }
            }
            if (bestIndex < 0) {
                blocks.add(alone);
            } else {
                blocks.set(bestIndex, best);
            }
        }
        return blocks;
    }

    /** The block with one more node, if that shares a term with it and all terms stay quadratic. */
    private Optional<GaussianUpdate> join(ConditionalModel model, Node node) {
        Shape shared = sharedPlates.sharedWith(node.plates());
        boolean isCoupled = false;
        for (Term term : model.findTerms(node)) {
            for (Node member : nodes) {
                if (term.findUses(member).isEmpty()) {
                    continue;
                } else if (countUses(term) + term.findUses(node).size() > 2) {
                    return Optional.empty();
                }
                isCoupled = true;
                Map<Dim, Monomial.Axis> ownAxes =
                        Term.mapAxes(term.findUses(node).get(0), node.shape());
                Map<Dim, Monomial.Axis> axes =
                        Term.mapAxes(term.findUses(member).get(0), member.shape());
                shared = Shape.of(shared.dims().stream()
                        .filter(dim -> Objects.equals(axes.get(dim), ownAxes.get(dim)))
                        .toList());
            }
        }
        return isCoupled
                ? Optional.of(new GaussianUpdate(
                        Monomial.joined(nodes, List.of(node)), shared, standardNoise, overrelaxation))
                : Optional.empty();
    }

    private int countUses(Term term) {
        return nodes.stream().mapToInt(node -> term.findUses(node).size()).sum();
    }

    private double estimateCost() {
        double first = nodes.get(0).block().cells();
        double rest = nodes.stream()
                .skip(1)
                .mapToDouble(node -> node.shape().without(sharedPlates).cells())
                .sum();
        return nodes.get(0).plates().cells() * first * (first * first / 6 + first * rest + rest * rest)
                + sharedPlates.cells() * Math.pow(rest, 3) / 6;
    }

    GaussianUpdate withNoise(BiFunction<NodeVector, Noise, Expr> otherNoise) {
        return new GaussianUpdate(nodes, sharedPlates, otherNoise, overrelaxation);
    }

    GaussianUpdate withOverrelaxation(Expr correlation) {
        return new GaussianUpdate(nodes, sharedPlates, standardNoise, correlation);
    }

    @Override
    public void apply(SweepState state) {
        List<Term> terms = state.getModel().terms();
        List<Term> linearTerms =
                terms.stream().filter(term -> countUses(term) == 1).toList();
        int count = nodes.size();
        List<NodeVector> vectors = IntStream.range(0, count)
                .mapToObj(i -> NodeVector.of(nodes.get(i), i == 0 ? nodes.get(0).plates() : sharedPlates))
                .toList();
        Expr[] linear = new Expr[count];
        Expr[][] precision = new Expr[count][count];
        for (int i = 0; i < count; i++) {
            linear[i] = vectors.get(i).computeLinearPart(state, linearTerms);
            precision[i][i] = vectors.get(i).computePrecision(state, terms);
            for (int j = i + 1; j < count; j++) {
                precision[i][j] = vectors.get(i).computeCrossPrecision(state, terms, vectors.get(j));
            }
        }
        List<CholeskyFactor> factors = eliminate(vectors, precision, linear);
        Expr[] solution = new Expr[count];
        for (int i = count - 1; i >= 0; i--) {
            NodeVector vector = vectors.get(i);
            Noise noise = Noise.of(
                    vector.node().name() + " conditional", vector.batch().with(vector.dim()));
            Expr white = linear[i]
                    .times(overrelaxation.complement())
                    .plus(standardNoise
                            .apply(vector, noise)
                            .times(overrelaxation.square().complement().sqrt()));
            for (int j = i + 1; j < count; j++) {
                white = white.minus(
                        precision[i][j].dot(solution[j], vectors.get(j).dim()));
            }
            solution[i] = factors.get(i).solveTransposed(white);
            Expr draw = vector.unflatten(solution[i]);
            state.setValue(
                    vector.node(),
                    overrelaxation.isAll(0)
                            ? draw
                            : draw.plus(state.getValue(vector.node()).times(overrelaxation)));
        }
    }

    /** Returns the diagonal blocks of the Cholesky factor. Each other block of {@code precision}, and each of {@code linear}, is whitened in place. */
    private List<CholeskyFactor> eliminate(List<NodeVector> vectors, Expr[][] precision, Expr[] linear) {
        List<CholeskyFactor> factors = new ArrayList<>();
        for (int i = 0; i < linear.length; i++) {
            CholeskyFactor factor =
                    new CholeskyFactor(precision[i][i], vectors.get(i).dim());
            factors.add(factor);
            Shape summed = vectors.get(i)
                    .batch()
                    .without(sharedPlates)
                    .with(vectors.get(i).dim());
            linear[i] = factor.solve(linear[i]);
            for (int j = i + 1; j < linear.length; j++) {
                precision[i][j] = factor.solve(precision[i][j]);
                linear[j] = linear[j].minus(Dot.contract(precision[i][j], linear[i], summed));
                Dim dim = vectors.get(j).dim();
                for (int k = i + 1; k <= j; k++) {
                    Expr right = k == j ? precision[i][j].rename(dim, dim.twin()) : precision[i][j];
                    precision[k][j] = precision[k][j].minus(Dot.contract(precision[i][k], right, summed));
                }
            }
        }
        return factors;
    }

    @Override
    public String describe() {
        return Update.quoteNames(nodes) + (nodes.size() > 1 ? " jointly" : "") + " from a normal conditional";
    }
}
