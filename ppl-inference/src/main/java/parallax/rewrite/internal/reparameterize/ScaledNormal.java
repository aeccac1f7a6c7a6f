package parallax.rewrite.internal.reparameterize;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Normal;
import parallax.distribution.Parameter;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.internal.structure.AffineForm;
import parallax.model.Site;
import parallax.rewrite.internal.eliminate.GaussianLatent;
import parallax.tensor.Shape;

/**
 * A standard normal site z that the model uses only as {@code location + scale * z}, with an unknown scale: a hierarchy written
 * non-centred. Indexing or a sum may come between z and a factor of the scale.
 */
record ScaledNormal(UnconstrainedParameter unknown, Expr location, Expr scale) {
    /** Finds them among the unknowns that satisfy {@code isEligible}. No site ever depends on itself through their locations and scales. */
    static List<ScaledNormal> findAll(FactorGraph joint, Predicate<UnconstrainedParameter> isEligible) {
        List<UnconstrainedParameter> standards = joint.unknowns().stream()
                .filter(unknown -> isEligible.test(unknown)
                        && unknown.site().distribution() instanceof Normal prior
                        && prior.mean().isAll(0)
                        && prior.sd().isAll(1))
                .toList();
        if (standards.isEmpty()) {
            return List.of();
        }
        Finder finder = new Finder(joint);
        return standards.stream()
                .map(finder::follow)
                .filter(found -> !found.scale.isConstant())
                .toList();
    }

    private static final class Finder {
        private final Set<Expr> allowedParents;
        private final Set<Expr> roots;
        private final Map<Expr, List<Expr>> consumers = new HashMap<>();

        /** For each site's variable, the expressions that a reparameterisation of it may use. */
        private final Map<Expr, List<Expr>> parents = new HashMap<>();

        Finder(FactorGraph joint) {
            allowedParents = GaussianLatent.possibleParents(joint);
            roots = Set.copyOf(
                    joint.trace().sites().stream().flatMap(Finder::getInputs).toList());
            for (Expr node : Graphs.inOrder(roots)) {
                node.args()
                        .forEach(arg -> consumers
                                .computeIfAbsent(arg, first -> new ArrayList<>())
                                .add(node));
            }
            for (UnconstrainedParameter unknown : joint.unknowns()) {
                parents.put(
                        unknown.site().value(),
                        Stream.concat(getInputs(unknown.site()), Stream.of(unknown.value()))
                                .toList());
            }
        }

        private static Stream<Expr> getInputs(Site site) {
            if (site instanceof Site.Random random) {
                return random.distribution().parameters().stream().map(Parameter::value);
            }
            return site instanceof Site.Factor factor ? Stream.of(factor.value()) : Stream.empty();
        }

        /** Follows the site through its sole consumers, for as long as they are linear in it. */
        ScaledNormal follow(UnconstrainedParameter unknown) {
            Expr standard = unknown.site().value();
            Expr location = Expr.of(0);
            Expr scale = Expr.of(1);
            Shape intact = standard.shape();
            Expr node = standard;
            while (!roots.contains(node)
                    && consumers.getOrDefault(node, List.of()).size() == 1) {
                Expr next = Graphs.lookUp(List.of(node), consumers).get(0).get(0);
                int index = next.args().indexOf(node);
                if (!AffineForm.isSum(next) && AffineForm.findLinearArgument(next, node::equals) < 0) {
                    break;
                }
                Expr other = next.arg(next.args().size() - 1 - index);
                boolean isUsable = intact.containsAll(other.shape()) && isAllowedParent(other, standard);
                if (next.is(Functions.MULTIPLY) || next.is(Functions.DIVIDE)) {
                    location = isUsable ? replaceArgument(next, index, location) : location;
                    scale = isUsable ? replaceArgument(next, index, scale) : scale;
                } else if (AffineForm.isSum(next)
                        && isUsable
                        && next.shape().hasSameDims(standard.shape())
                        && intact.hasSameDims(standard.shape())) {
                    location = replaceArgument(next, index, location);
                    scale = next.is(Functions.SUBTRACT) && index == 1 ? scale.negate() : scale;
                }
                intact = intact.without(next.op().actsOn());
                node = next;
            }
            if (!scale.isConstant()) {
                parents.put(standard, List.of(location, scale));
            }
            return new ScaledNormal(unknown, location, scale);
        }

        private static Expr replaceArgument(Expr node, int index, Expr replacement) {
            List<Expr> args = new ArrayList<>(node.args());
            args.set(index, replacement);
            return node.over(args);
        }

        private boolean isAllowedParent(Expr value, Expr child) {
            return allowedParents.containsAll(Graphs.variables(List.of(value)))
                    && !Graphs.inOrder(List.of(value), node -> parents.getOrDefault(node, node.args()))
                            .contains(child);
        }
    }
}
