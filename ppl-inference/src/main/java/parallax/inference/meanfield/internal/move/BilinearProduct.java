package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.PriorMean;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.inference.meanfield.internal.structured.ChainFamily;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Scores times loadings, found among the terms. The likelihood is the same for z R^-T and w R with any invertible R, so
 * only the priors and the entropies prefer one such R to another.
 *
 * @param scores the node of the scores
 * @param loadings the nodes that multiply it
 * @param windows the window of each member that is a chain, which holds part of the member's prior
 */
public record BilinearProduct(int scores, List<Integer> loadings, Map<Integer, Integer> windows) {
    /** The products in a model, each node in at most one. They are found among the terms, where masks, renamings and sums are multiplied out. */
    public static List<BilinearProduct> in(Elbo elbo, ModelStructure structure) {
        Map<Integer, Set<Integer>> partners = new TreeMap<>();
        Map<Integer, Set<Site.Observed>> children = new HashMap<>();
        for (Term term : elbo.terms()) {
            List<Use> vectors = term.uses().stream()
                    .filter(use -> term.isLikelihood() && isVector(use, elbo))
                    .toList();
            for (Use use : vectors) {
                for (Use other : vectors) {
                    if (use.node() != other.node() && use.last().equals(other.last())) {
                        partners.computeIfAbsent(use.node(), node -> new TreeSet<>())
                                .add(other.node());
                        children.computeIfAbsent(use.node(), node -> new LinkedHashSet<>())
                                .add((Site.Observed) term.site());
                    }
                }
            }
        }
        // Either side could be the scores.
        List<BilinearProduct> products = new ArrayList<>();
        partners.forEach((node, others) -> products.add(new BilinearProduct(
                node,
                List.copyOf(others),
                Stream.concat(Stream.of(node), others.stream())
                        .filter(id -> elbo.node(id).family() instanceof ChainFamily)
                        .collect(Collectors.toMap(
                                id -> id,
                                id -> Elbo.getDependents(elbo.node(id)).get(0))))));
        products.sort(Comparator.comparingDouble(product -> -structure.rankAsScores(
                List.copyOf(Objects.requireNonNull(children.get(product.scores))),
                elbo.node(product.scores).plates().get(0))));
        Set<Integer> taken = new HashSet<>();
        products.removeIf(product -> !product.isInvariant(elbo)
                || !Collections.disjoint(taken, product.members())
                || !taken.addAll(product.members()));
        return products;
    }

    private static boolean isVector(Use use, Elbo elbo) {
        if (!use.is(Statistic.VALUE)) {
            return false;
        }
        Node node = elbo.node(use.node());
        return node.family() instanceof GaussianMomentsFamily
                && node.plates().rank() == 1
                && node.block().rank() == 1;
    }

    public List<Integer> members() {
        return Monomial.joined(List.of(scores), loadings);
    }

    /** A member, and its window if it has one. */
    List<Integer> listWithWindow(int member) {
        return Stream.concat(Stream.of(member), Stream.ofNullable(windows.get(member)))
                .toList();
    }

    /** The approximation with each row of a member, and each step of its window, multiplied by {@code map}. */
    VariationalPosterior transform(int member, DMatrixRMaj map, VariationalPosterior approximation) {
        VariationalPosterior transformed = approximation;
        for (int id : listWithWindow(member)) {
            GaussianFactor factor = approximation.gaussian(id);
            DMatrixRMaj steps = CommonOps_DDRM.identity(factor.node().block().size() / map.numRows);
            transformed = transformed.with(id, factor.times(CommonOps_DDRM.kron(steps, map, null)));
        }
        return transformed;
    }

    public Dim factor(Elbo elbo) {
        return elbo.node(scores).block().get(0);
    }

    /** The regression that is the prior mean of the scores, if they have one. */
    Optional<PriorMean> findPriorMean(Elbo elbo) {
        return PriorMean.find(elbo, elbo.node(scores));
    }

    /** The part of the bound in which the product meets the data. */
    Elbo likelihood(Elbo elbo) {
        return elbo.only(term -> term.isLikelihood() && term.positionOf(scores) >= 0);
    }

    private List<Use> membersIn(Term term) {
        return term.uses().stream()
                .filter(use ->
                        use.node() == scores || loadings.contains(use.node()) || windows.containsValue(use.node()))
                .toList();
    }

    /** Whether a term weighs the squares of a single member's cells, as a prior with mean zero does. */
    boolean isPrior(Term term) {
        List<Use> uses = membersIn(term);
        return uses.size() == 1
                && uses.get(0).is(Statistic.SQUARE)
                && uses.get(0)
                        .axes()
                        .get(uses.get(0).axes().size() / 2)
                        .equals(uses.get(0).last());
    }

    private boolean isInvariant(Elbo elbo) {
        Dim factor = factor(elbo);
        List<Term> meanTerms = findPriorMean(elbo).map(PriorMean::terms).orElse(List.of());
        return factor.size() > 0
                && members().stream()
                        .allMatch(member -> elbo.node(member).block().equals(Shape.of(factor)))
                && elbo.terms().stream()
                        .allMatch(term -> isPrior(term) || meanTerms.contains(term) || pairsSides(term));
    }

    /** Whether each factor axis of a member meets just one other axis, which is a factor axis of the other side. */
    private boolean pairsSides(Term term) {
        List<Axis> ofScores = new ArrayList<>();
        List<Axis> ofLoadings = new ArrayList<>();
        for (Use use : membersIn(term)) {
            (use.node() == scores ? ofScores : ofLoadings)
                    .addAll(use.axes().subList(1, use.axes().size()));
        }
        List<Axis> all =
                term.uses().stream().flatMap(use -> use.axes().stream()).toList();
        return ofScores.size() == ofLoadings.size()
                && ofScores.stream()
                        .allMatch(axis -> ofLoadings.contains(axis) && Collections.frequency(all, axis) == 2);
    }
}
