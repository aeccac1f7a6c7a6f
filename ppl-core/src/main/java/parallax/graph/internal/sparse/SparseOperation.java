package parallax.graph.internal.sparse;

import parallax.graph.Operation;
import parallax.numerics.internal.linalg.SparseLdl;
import parallax.tensor.Dim;

/** An operation on the values of one sparse pattern. */
public interface SparseOperation extends Operation {
    SparseLdl ldl();

    /** A rough count of the arithmetic in one call, which the shapes do not show. */
    double estimateCost();

    default Dim getNodeDim() {
        return Dim.of("sparse node", ldl().getPattern().getNodeCount());
    }

    default Dim getEntryDim() {
        return Dim.of("sparse entry", ldl().getPattern().getEntryCount());
    }

    default Dim getValueDim() {
        return Dim.of("sparse value", ldl().getPattern().getValueCount());
    }
}
