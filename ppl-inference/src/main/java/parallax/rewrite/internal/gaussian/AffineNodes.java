package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Scan;
import parallax.internal.structure.AffineForm;

/** The nodes of some graphs that depend on given variables, and those among them that are affine in all of the variables at once. */
final class AffineNodes {
    private final Set<Expr> varying;
    private final Set<Expr> affine = new HashSet<>();

    AffineNodes(List<Expr> roots, Collection<Expr> variables) {
        Set<Expr> sources = Set.copyOf(variables);
        varying = Graphs.dependents(roots, sources);
        for (Expr node : varying) {
            if (sources.contains(node) || (node.args().stream().allMatch(this::isAffine) && isLinearOperation(node))) {
                affine.add(node);
            }
        }
    }

    boolean varies(Expr node) {
        return varying.contains(node);
    }

    /** Whether the node is affine in the variables, as is one that does not vary. */
    boolean isAffine(Expr node) {
        return affine.contains(node) || !varies(node);
    }

    /** The nodes that vary, arguments first. */
    Set<Expr> getVarying() {
        return Collections.unmodifiableSet(varying);
    }

    private boolean isLinearOperation(Expr node) {
        if (node.op() instanceof Scan scan) {
            List<Expr> placeholders = new ArrayList<>(List.of(scan.state()));
            for (int input = 0; input < scan.inputs().size(); input++) {
                if (varies(node.arg(input + 1))) {
                    placeholders.add(scan.inputs().get(input));
                }
            }
            return new AffineNodes(List.of(scan.body()), placeholders).isAffine(scan.body());
        }
        return AffineForm.isSum(node) || AffineForm.findLinearArgument(node, this::varies) >= 0;
    }
}
