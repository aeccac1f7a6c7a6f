package parallax.inference.meanfield.internal.formulation;

import java.util.List;
import java.util.function.UnaryOperator;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Gather;
import parallax.graph.Indexing;

/** Moves indexing below cellwise operations, so that it applies to variables. */
final class GatherPushdown {
    private GatherPushdown() {}

    /** The same values, by taking from the arguments of a cellwise source, and once where two takes run along one dimension. */
    static Expr apply(Expr node) {
        if (!(node.op() instanceof Gather gather)
                || !node.args().stream().skip(1).allMatch(Expr::isConstant)) {
            return node;
        }
        Expr source = node.arg(0);
        List<Expr> indices = node.args().subList(1, node.args().size());
        UnaryOperator<Expr> take =
                value -> value.shape().sharedWith(gather.dims()).isScalar()
                        ? value
                        : apply(Indexing.take(value.expand(gather.dims()), gather.dims(), indices));
        if (source.op() instanceof Elementwise) {
            return source.over(source.args().stream().map(take).toList());
        } else if (source.op().equals(gather)
                && gather.dims().rank() == 1
                && source.arg(1).isConstant()
                && source.arg(1).shape().equals(gather.dims())) {
            return source.arg(0).take(gather.dims().get(0), take.apply(source.arg(1)));
        }
        return node;
    }
}
