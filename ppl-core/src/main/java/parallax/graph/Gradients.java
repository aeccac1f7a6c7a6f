package parallax.graph;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.BadInputException;
import parallax.tensor.Shape;

/** Reverse-mode differentiation, from graph to graph. */
public final class Gradients {
    private Gradients() {}

    /** The gradient of a scalar with respect to each of {@code inputs}. In the chain rule, 0 times infinity is 0. */
    public static List<Expr> of(Expr scalar, List<Expr> inputs) {
        return of(scalar, inputs, ChainRule.ABSORBING_ZERO);
    }

    /** The gradient of a scalar with respect to each of {@code inputs}, by the given rule. */
    public static List<Expr> of(Expr scalar, List<Expr> inputs, ChainRule rule) {
        if (!scalar.shape().isScalar()) {
            throw new BadInputException("Only a scalar has a gradient, and this value spans " + scalar.shape() + ".");
        }
        List<Expr> gradients = new ArrayList<>(pullBack(scalar, Expr.of(1), inputs, rule));
        for (int i = 0; i < gradients.size(); i++) {
            gradients.set(i, gradients.get(i).expand(inputs.get(i).shape()));
        }
        return gradients;
    }

    /** The gradients of {@code sum(output * weights)} for fixed weights. Each may lack dimensions that it is constant on. */
    static List<Expr> pullBack(Expr output, Expr weights, List<Expr> inputs, ChainRule rule) {
        Set<Expr> active = Graphs.dependents(List.of(output), Set.copyOf(inputs));
        Map<Expr, List<Expr>> contributions = new HashMap<>(Map.of(output, List.of(weights)));
        List<Expr> order = new ArrayList<>(active);
        Collections.reverse(order);
        for (Expr node : order) {
            List<Expr> parts = contributions.get(node);
            if (parts == null) {
                continue;
            }
            Op.Pullback pullback = node.op().pullback(node, add(parts), rule);
            for (int argument = 0; argument < node.args().size(); argument++) {
                Expr part = active.contains(node.arg(argument)) ? pullback.to(argument) : null;
                if (part != null) {
                    contributions
                            .computeIfAbsent(node.arg(argument), arg -> new ArrayList<>())
                            .add(part);
                }
            }
        }
        return inputs.stream()
                .map(input -> add(contributions.getOrDefault(input, List.of())))
                .toList();
    }

    /** 0 for each cell of {@code kept} along which a known mask removes all of a gradient, such as a row without data. */
    static Expr inUse(Expr gradient, Shape kept) {
        if (!gradient.is(Functions.MASK) || !gradient.arg(1).isConstant()) {
            return Expr.of(1);
        }
        Expr mask = gradient.arg(1);
        Expr used = mask.abs().sum(mask.shape().without(kept));
        return used.value().find(count -> count == 0) < 0 ? Expr.of(1) : used;
    }

    /** Adds the scatters to one another first, because the compiler lets those share one buffer. */
    private static Expr add(List<Expr> parts) {
        Expr scattered = Expr.of(0);
        Expr dense = Expr.of(0);
        for (Expr part : parts) {
            if (part.op() instanceof Scatter) {
                scattered = scattered.plus(part);
            } else {
                dense = dense.plus(part);
            }
        }
        return dense.plus(scattered);
    }
}
