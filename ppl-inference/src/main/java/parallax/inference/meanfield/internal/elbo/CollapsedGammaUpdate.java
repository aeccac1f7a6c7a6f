package parallax.inference.meanfield.internal.elbo;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.GammaShapeFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.ScalableFactor;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.model.Site;
import parallax.numerics.internal.Vectors;

/**
 * Updates a Gamma node of unknown shape together with the scales of its parents. Where the node's cells are alike, its shape is
 * large, and separate updates would take thousands of sweeps to get there. So this maximises the ELBO over the log factors
 * of the parents, with the node refitted at each point.
 */
final class CollapsedGammaUpdate {
    private static final int MAX_EVALUATIONS = 12;
    private static final double MAX_LOG_STEP = 2;

    /** The expected gain, in nats, under which no step is taken. */
    private static final double MIN_FIRST_GAIN = 1e-9;

    /** The expected gain under which further steps are left to the next sweep. */
    private static final double MIN_FURTHER_GAIN = 0.05;

    private final Node node;
    private final List<Node> parents;

    /** The terms of the parents, and the node's messages from elsewhere as terms of their own. */
    private final Elbo local;

    /** The Fisher information of the log factor of each cell of each parent, once the node is integrated out. */
    private final double[] information;

    /** Which of those cells are shapes. */
    private final BitSet isShape = new BitSet();

    /** The variational factors with the node refitted, the part of the ELBO that depends on them, and its gradient by the log factors. */
    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record Iterate(VariationalPosterior approximation, double value, double[] gradient) {}

    private CollapsedGammaUpdate(Elbo elbo, Node node, List<Node> parents, VariationalPosterior start) {
        this.node = node;
        this.parents = parents;

        Predicate<Term> hasParent = term -> parents.stream().anyMatch(parent -> term.positionOf(parent.id()) >= 0);
        List<Term> terms =
                new ArrayList<>(elbo.terms().stream().filter(hasParent).toList());
        List<Term> others =
                elbo.termsOf(node.id()).stream().filter(hasParent.negate()).toList();
        Site site = terms.get(0).site();
        DenseArray counts = new NodeMessages(node, others, start).to(Statistic.LOG);
        terms.add(createTerm(site, counts, Statistic.LOG));
        terms.add(createTerm(site, new NodeMessages(node, others, start).to(Statistic.VALUE), Statistic.VALUE));
        local = new Elbo(elbo.nodes(), terms);
        double observedFraction =
                Vectors.sum(counts.cells) / Vectors.sum(local.message(node.id(), Statistic.LOG, start).cells);
        information = parents.stream()
                .flatMapToDouble(parent -> {
                    double fraction = Math.pow(observedFraction, parent.family() instanceof GammaShapeFamily ? 2 : 1);
                    return Arrays.stream(getScalableFactor(parent, start).concentration().cells)
                            .map(complete -> 1 + fraction * complete);
                })
                .toArray();
        int first = 0;
        for (Node parent : parents) {
            int end = first + parent.shape().size();
            isShape.set(first, end, parent.family() instanceof GammaShapeFamily);
            first = end;
        }
    }

    /** The parents of a Gamma node whose shape is unknown, and otherwise none. */
    static List<Node> findParents(Elbo elbo, Node node) {
        if (!(node.family() instanceof GammaFamily)) {
            return List.of();
        }
        List<Node> parents = elbo.termsOf(node.id()).stream()
                .filter(term -> term.site().name().equals(node.name()))
                .flatMap(term -> term.uses().stream())
                .filter(use -> use.node() >= 0 && use.node() != node.id())
                .map(use -> elbo.node(use.node()))
                .filter(parent -> parent.family() instanceof GammaFamily || parent.family() instanceof GammaShapeFamily)
                .distinct()
                .toList();
        return parents.stream().anyMatch(parent -> parent.family() instanceof GammaShapeFamily) ? parents : List.of();
    }

    /** The variational factors with the node and its {@code parents} updated; empty where the plain update must do. */
    static Optional<VariationalPosterior> apply(
            Elbo elbo, Node node, List<Node> parents, VariationalPosterior approximation) {
        if (parents.isEmpty()
                || !Heuristic.COLLAPSED_GAMMA_UPDATE.isEnabled()
                || !parents.stream().allMatch(parent -> approximation.get(parent.id()) instanceof ScalableFactor)) {
            return Optional.empty();
        }
        return Optional.of(new CollapsedGammaUpdate(elbo, node, parents, approximation).maximize(approximation));
    }

    /** Fisher scoring with backtracking. */
    private VariationalPosterior maximize(VariationalPosterior start) {
        Iterate current = evaluate(start);
        double stepSize = 1;
        double minGain = MIN_FIRST_GAIN;
        for (int evaluation = 1; evaluation < MAX_EVALUATIONS; evaluation++) {
            double[] step = current.gradient.clone();
            Arrays.setAll(step, i -> Math.max(-MAX_LOG_STEP, Math.min(MAX_LOG_STEP, step[i] / information[i])));
            // While the rate is far off, a shape that is a factor of it would follow it to absurd values.
            boolean rateIsFar =
                    IntStream.range(0, step.length).anyMatch(i -> !isShape.get(i) && Math.abs(step[i]) == MAX_LOG_STEP);
            if (rateIsFar) {
                isShape.stream().forEach(i -> step[i] = 0);
            }
            stepSize = rateIsFar ? stepSize : Math.min(1, stepSize);
            Vectors.scale(stepSize, step);

            if (!(Vectors.dot(step, current.gradient) / 2 > minGain)) {
                break;
            }
            Iterate next = evaluate(scaleParents(current.approximation, step));
            if (next.value > current.value) {
                current = next;
                minGain = MIN_FURTHER_GAIN;
                stepSize *= 2;
            } else {
                stepSize /= 4;
            }
        }
        return current.approximation;
    }

    private VariationalPosterior scaleParents(VariationalPosterior approximation, double[] logFactors) {
        VariationalPosterior scaled = approximation;
        int first = 0;
        for (Node parent : parents) {
            int end = first + parent.shape().size();
            scaled = scaled.with(
                    parent.id(),
                    getScalableFactor(parent, approximation).scale(Arrays.copyOfRange(logFactors, first, end)));
            first = end;
        }
        return scaled;
    }

    private Iterate evaluate(VariationalPosterior given) {
        VariationalPosterior approximation = given.with(node.id(), local.fit(node, given, 1));
        double value = node.multiplicity() * approximation.get(node.id()).entropy();
        for (Term term : local.terms()) {
            value += term.expectation(approximation);
        }
        double[] gradient = new double[information.length];
        int first = 0;
        for (Node parent : parents) {
            for (Statistic statistic : Statistic.values()) {
                if (parent.family().has(statistic)) {
                    double[] derivatives = Vectors.product(
                            local.message(parent.id(), statistic, approximation).cells,
                            getScalableFactor(parent, approximation).differentiate(statistic).cells);
                    Vectors.addScaled(parent.multiplicity(), derivatives, 0, gradient, first, derivatives.length);
                }
            }
            first += parent.shape().size();
        }
        return new Iterate(approximation, value, gradient);
    }

    private Term createTerm(Site site, DenseArray weights, Statistic statistic) {
        List<Axis> axes = Axis.free(node.shape());
        return new Term(
                site,
                new Monomial(
                        node.multiplicity(),
                        List.of(
                                new Use(new Atom.Known(weights, false), axes),
                                new Use(new Atom.Expected(node.id(), statistic), axes)),
                        axes));
    }

    private static ScalableFactor getScalableFactor(Node parent, VariationalPosterior approximation) {
        return (ScalableFactor) approximation.get(parent.id());
    }
}
