package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** One monomial of a site's log density, in which the square of a node is two uses of its value. */
record Term(Site site, Monomial monomial) {
    static Term of(Site site, Monomial monomial, List<Node> nodes) {
        List<Use> uses = new ArrayList<>();
        for (Use use : monomial.uses()) {
            if (!use.is(Statistic.SQUARE)) {
                uses.add(use);
                continue;
            }
            Node node = nodes.get(use.node());
            Atom value = new Atom.Expected(node.id(), Statistic.VALUE);
            List<Axis> axes = use.axes();
            int rank = node.shape().rank();
            uses.add(new Use(value, axes.subList(0, rank)));
            uses.add(new Use(
                    value, Monomial.joined(axes.subList(0, node.plates().rank()), axes.subList(rank, axes.size()))));
        }
        return new Term(site, monomial.with(uses));
    }

    List<Use> uses() {
        return monomial.uses();
    }

    List<Use> findUses(Node node) {
        return uses().stream().filter(use -> use.node() == node.id()).toList();
    }

    /** The uses that are functions of any of these variables of non-conjugate sites. */
    List<Use> findFunctionsOf(Set<Expr> variables) {
        return uses().stream()
                .filter(use -> use.atom() instanceof Atom.Parametric atom
                        && !Collections.disjoint(Graphs.variables(List.of(atom.function())), variables))
                .toList();
    }

    Term with(List<Use> otherUses) {
        return new Term(site, monomial.with(otherUses));
    }

    /** What multiplies {@code omitted}. A use that occurs twice loses one occurrence for each mention. */
    Monomial omit(List<Use> omitted) {
        List<Use> remaining = new ArrayList<>(uses());
        omitted.forEach(remaining::remove);
        return monomial.with(remaining);
    }

    /** The axis of a use along each of its dimensions, {@code dims}. */
    static Map<Dim, Axis> mapAxes(Use use, Shape dims) {
        Map<Dim, Axis> axes = new LinkedHashMap<>();
        for (int axis = 0; axis < dims.rank(); axis++) {
            axes.put(dims.get(axis), use.axes().get(axis));
        }
        return axes;
    }
}
