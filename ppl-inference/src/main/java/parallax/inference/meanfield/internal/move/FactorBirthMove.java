package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.PointEstimates;
import parallax.inference.meanfield.internal.elbo.PriorMean;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.tensor.Dim;

/**
 * Adds a factor along the leading singular vector of the residuals. The initial SVD can miss one: with missing cells, a strong
 * factor adds noise that masks the weak ones.
 *
 * @param whole the bound with all its factors
 * @param start an approximation of its shape
 */
public record FactorBirthMove(
        FactorProduct product,
        Elbo whole,
        VariationalPosterior start,
        List<FactorProduct> prunable,
        UniformRandomProvider random)
        implements Move {
    private static final int MAX_TRIAL_SWEEPS = 8;

    /** What a new factor must add to the {@link AscentState#score}, in nats. */
    private static final double MIN_GAIN = 3;

    /** Proposes one factor more, once sweeps are stationary, if an index is free. */
    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        Dim factor = product.whole();
        List<Integer> before = state.kept().get(factor.name());
        if (!status.stationary() || before == null || before.size() == factor.size()) {
            return List.of();
        }
        int index = IntStream.range(0, factor.size())
                .filter(free -> !before.contains(free))
                .findFirst()
                .orElseThrow();
        List<Integer> after = new ArrayList<>(before);
        after.add(index, index);
        Map<String, List<Integer>> kept = new HashMap<>(state.kept());
        kept.put(factor.name(), List.copyOf(after));
        Elbo elbo = AscentState.select(whole, prunable, kept);
        return List.of(new Proposal(
                elbo,
                () -> insertFactor(state.approximation(), elbo, index, after),
                kept,
                MIN_GAIN,
                (larger, sweepCount) -> sweepCount < MAX_TRIAL_SWEEPS
                        && !(Heuristic.BIRTH_EARLY_REJECTION.isEnabled()
                                && product.measureActivity(elbo, larger.approximation())
                                        .isBelowPruneThreshold(index))));
    }

    private VariationalPosterior insertFactor(
            VariationalPosterior approximation, Elbo elbo, int index, List<Integer> after) {
        BilinearProduct bilinear = Objects.requireNonNull(product.bilinear());
        VariationalPosterior added =
                SvdInitializer.ofOne(bilinear, unexplained(bilinear, elbo, approximation), approximation, random);
        VariationalPosterior present = approximation;
        for (Node node : whole.nodes()) {
            int axis = node.shape().dims().indexOf(product.whole());
            if (axis >= 0 && !(node.family() instanceof GaussianMomentsFamily)) {
                approximation =
                        approximation.with(node.id(), start.get(node.id()).select(axis, AscentState.positions(after)));
            }
        }
        PointEstimates estimates = PointEstimates.find(elbo).orElse(null);
        if (estimates != null) {
            approximation = estimates.moveTo(estimates.getCoordinates(present), approximation);
        }
        for (int id : bilinear.members()) {
            approximation = elbo.assign(
                    approximation
                            .gaussian(id)
                            .withFactor(elbo.node(id), index, added.gaussian(id).mean()),
                    approximation);
        }
        List<Node> coefficients = bilinear.findPriorMean(elbo).map(PriorMean::coefficients).stream()
                .toList();
        return elbo.update(Monomial.joined(coefficients, product.findRelevances(elbo)), approximation);
    }

    /** The likelihood of further factors, to which the product of the present ones is a known offset. */
    private static Elbo unexplained(BilinearProduct product, Elbo elbo, VariationalPosterior present) {
        Dim factor = product.factor(elbo);
        Axis known = new Axis(Dim.of(factor.name() + " present", factor.size() - 1), 1);
        List<Term> terms = new ArrayList<>(product.likelihood(elbo).terms());
        for (Term term : List.copyOf(terms)) {
            List<Axis> pair = term.monomial().summed().stream()
                    .filter(axis -> axis.dim().equals(factor))
                    .toList();
            for (int side = 0; pair.size() == 2 && factor.size() > 1 && side < 2; side++) {
                terms.add(term.with(crossTerm(term.monomial().renaming(pair.get(side), known), known, present)));
            }
        }
        return new Elbo(elbo.nodes(), terms);
    }

    /** Of a term in the square of the product, the part in which one of the two sums runs over the present factors. */
    private static Monomial crossTerm(Monomial square, Axis known, VariationalPosterior present) {
        List<Use> uses = new ArrayList<>();
        for (Use use : square.uses()) {
            if (!use.axes().contains(known)) {
                uses.add(use);
                continue;
            }
            for (Axis axis : use.axes().subList(1, use.axes().size())) {
                Atom atom = axis.equals(known)
                        ? new Atom.Known(present.gaussian(use.node()).mean(), false)
                        : new Atom.Expected(use.node(), Statistic.VALUE);
                uses.add(new Use(atom, List.of(use.axes().get(0), axis)));
            }
        }
        return square.with(uses);
    }
}
