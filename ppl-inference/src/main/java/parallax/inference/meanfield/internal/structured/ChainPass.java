package parallax.inference.meanfield.internal.structured;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Splits the node of a chain's window in two: the steps, with a {@link ChainFamily}, and the window, for the terms that reach an earlier step. */
public final class ChainPass {
    private final Node original;
    private final Node steps;
    private final Node window;
    private final Dim lag;

    private ChainPass(Elbo elbo, int id, Dim time, Dim lag) {
        this.lag = lag;
        original = elbo.node(id);
        Shape block = original.block().without(lag);
        window = new Node(
                elbo.nodes().size(),
                original.name(),
                new ChainFamily.Window(),
                original.plates(),
                Shape.of(lag).with(block),
                1);
        steps = new Node(id, original.name(), new ChainFamily(window.id(), time), original.plates(), block, 1);
    }

    /** The node {@code id} has {@code time} among its plates, and {@code lag} in its block. */
    public static Elbo apply(Elbo elbo, int id, Dim time, Dim lag) {
        ChainPass pass = new ChainPass(elbo, id, time, lag);
        List<Node> nodes = new ArrayList<>(elbo.nodes());
        nodes.set(id, pass.steps);
        nodes.add(pass.window);
        return new Elbo(nodes, elbo.terms().stream().map(pass::rewrite).toList());
    }

    private Term rewrite(Term term) {
        Use use = term.findUse(original.id());
        if (use == null) {
            return term;
        }
        List<Axis> lags = use.listAxes(original, lag);
        List<Use> uses = new ArrayList<>(term.uses());
        uses.remove(use);
        List<Use> selectors = uses.stream()
                .filter(other -> !Collections.disjoint(other.axes(), lags))
                .toList();
        List<Axis> summed = new ArrayList<>(term.monomial().summed());
        boolean isCurrent = selectors.stream().allMatch(ChainPass::selectsFirst);
        if (isCurrent) {
            uses.removeAll(selectors);
            summed.removeAll(lags);
        }
        uses.add(moveUse(use, isCurrent ? steps : window));
        return term.with(new Monomial(term.monomial().coefficient(), uses, summed));
    }

    private static boolean selectsFirst(Use use) {
        return use.axes().size() == 1
                && use.atom() instanceof Atom.Known known
                && known.selects()
                && known.array().cells[0] == 1;
    }

    private Use moveUse(Use use, Node target) {
        List<Axis> axes = new ArrayList<>();
        target.shape().forEach(dim -> axes.add(use.listAxes(original, dim).get(0)));
        if (use.is(Statistic.SQUARE)) {
            target.block().forEach(dim -> axes.add(use.listAxes(original, dim).get(1)));
        }
        return new Use(new Atom.Expected(target.id(), ((Atom.Expected) use.atom()).statistic()), axes);
    }
}
