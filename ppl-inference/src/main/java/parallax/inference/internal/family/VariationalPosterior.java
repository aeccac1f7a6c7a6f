package parallax.inference.internal.family;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The variational factor of every node: the whole approximation. */
public final class VariationalPosterior {
    private final VariationalFactor[] byNode;

    private VariationalPosterior(VariationalFactor[] byNode) {
        this.byNode = byNode;
    }

    public static VariationalPosterior none(int nodes) {
        VariationalFactor[] byNode = new VariationalFactor[nodes];
        Arrays.fill(byNode, Expectations.NONE);
        return new VariationalPosterior(byNode);
    }

    public VariationalFactor get(int node) {
        return byNode[node];
    }

    public GaussianFactor gaussian(int node) {
        return (GaussianFactor) byNode[node];
    }

    /** The others' variational factors, so that these can be freed. */
    public VariationalPosterior without(List<Node> nodes) {
        VariationalFactor[] changed = byNode.clone();
        nodes.forEach(node -> changed[node.id()] = Expectations.NONE);
        return new VariationalPosterior(changed);
    }

    public VariationalPosterior with(Map<Node, VariationalFactor> factors) {
        VariationalFactor[] changed = byNode.clone();
        factors.forEach((node, factor) -> changed[node.id()] = factor);
        return new VariationalPosterior(changed);
    }

    public VariationalPosterior with(int node, VariationalFactor variationalFactor) {
        VariationalFactor[] changed = byNode.clone();
        changed[node] = variationalFactor;
        return new VariationalPosterior(changed);
    }
}
