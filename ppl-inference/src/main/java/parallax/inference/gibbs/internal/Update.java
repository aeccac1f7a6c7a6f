package parallax.inference.gibbs.internal;

import java.util.List;
import java.util.stream.Collectors;
import parallax.inference.internal.family.Node;

/** One step of a sweep, which leaves the posterior invariant. */
interface Update {
    /** Replaces some values of the state by random functions of it. */
    void apply(SweepState state);

    /** The step in words, for the explanation. */
    String describe();

    /** The nodes' names, quoted for a message. */
    static String quoteNames(List<Node> nodes) {
        return nodes.stream().map(node -> '"' + node.name() + '"').collect(Collectors.joining(", "));
    }
}
