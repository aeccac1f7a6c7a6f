package parallax.rewrite.internal.analysis;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import parallax.density.FactorGraph;
import parallax.distribution.Support;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.graph.Reduce;
import parallax.internal.structure.AffineForm;
import parallax.model.Site;
import parallax.tensor.Dim;

/** Proves that rotating every site along a dimension by one orthogonal matrix leaves a density as it is. */
public final class RotationSymmetry {
    /** What rotating the sites does to a value that it changes at all. */
    private enum Response {
        /** It rotates with them. */
        VECTOR,
        /** Its sum along the dimension stays, as that of the cell-by-cell product of two vectors does. */
        PAIRED
    }

    private final Dim factor;
    private final Map<Expr, Response> responses = new HashMap<>();

    private RotationSymmetry(Dim factor) {
        this.factor = factor;
    }

    /** Checks the terms of a model as written, given all its latent sites that have the dimension. */
    public static void prove(List<FactorGraph.Term> terms, List<Site.Latent> rotatingSites, Dim factor)
            throws RewriteNotApplicableException {
        RotationSymmetry symmetry = new RotationSymmetry(factor);

        for (Site.Latent site : rotatingSites) {
            if (!site.distribution().support().equals(Support.real())) {
                throw new RewriteNotApplicableException("\"" + site.name() + "\" is constrained");
            }
            symmetry.responses.put(site.value(), Response.VECTOR);
        }
        for (FactorGraph.Term term : terms) {
            if (!symmetry.keeps(term.logDensity().sum())) {
                throw new RewriteNotApplicableException("a rotation changes the density of " + term);
            }
        }
    }

    private boolean keeps(Expr total) {
        for (Expr node : Graphs.inOrder(List.of(total))) {
            if (!Collections.disjoint(responses.keySet(), node.args()) && !follows(node)) {
                return false;
            }
        }
        return !responses.containsKey(total);
    }

    /** Records how a node responds, and returns whether that is in a way that can be followed. */
    private boolean follows(Expr node) {
        Response first = responses.get(node.arg(0));
        Response last = responses.get(node.arg(node.args().size() - 1));
        boolean sumsFactor = node.op().actsOn().contains(factor);
        boolean multiplies = node.is(Functions.MULTIPLY) || node.op() instanceof Dot;
        boolean squares = node.is(Functions.POWER) && node.arg(1).isAll(2);
        if (first == Response.VECTOR && ((multiplies && last == Response.VECTOR) || squares)) {
            if (!sumsFactor) {
                responses.put(node, Response.PAIRED);
            }
        } else if ((AffineForm.isSum(node) || node.is(Functions.RESTRICT))
                && first != Response.VECTOR
                && last != Response.VECTOR) {
            responses.put(node, Response.PAIRED);
        } else if (AffineForm.isSum(node) && (first == last || node.arg(1).isAll(0))) {
            responses.put(node, Response.VECTOR);
        } else {
            return followsLinear(node, sumsFactor);
        }
        return true;
    }

    private boolean followsLinear(Expr node, boolean actsOnFactor) {
        int argument =
                AffineForm.findLinearArgument(node, arg -> responses.containsKey(arg) || !isSameAlongFactor(arg));
        if (argument >= 0) {
            Response response = Objects.requireNonNull(responses.get(node.arg(argument)));
            if (!actsOnFactor) {
                responses.put(node, response);
                return true;
            }
            return response == Response.PAIRED && node.op() instanceof Reduce;
        }
        return false;
    }

    private boolean isSameAlongFactor(Expr value) {
        return value.op() instanceof Leaf.Fill || !value.shape().contains(factor);
    }
}
