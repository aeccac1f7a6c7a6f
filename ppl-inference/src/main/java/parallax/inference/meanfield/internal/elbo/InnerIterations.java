package parallax.inference.meanfield.internal.elbo;

import java.util.ArrayList;
import java.util.List;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.tensor.Dim;

/**
 * Repeats the updates of the nodes on one side of a streamed table, such as loadings and intercepts. They are strongly coupled where the
 * curvatures are unequal, and alternating between them takes no further pass over the table.
 */
public final class InnerIterations {
    private static final int MAX_ITERATIONS = 4;

    /** A pass over this many cells of a row or column takes about as long as the update of its nodes. */
    private static final int CELLS_PER_ITERATION = 150;

    private InnerIterations() {}

    /** The {@link Elbo#schedule} with those repetitions. */
    public static List<Node> addToSchedule(Elbo elbo) {
        List<Node> schedule = new ArrayList<>(elbo.schedule());
        List<Node> tables = elbo.listStreamedTables();
        if (tables.isEmpty()) {
            return schedule;
        }
        Dim row = tables.get(0).shape().get(0);
        double cells =
                tables.stream().mapToDouble(table -> table.shape().cells()).sum();
        for (boolean isAlongRows : List.of(true, false)) {
            List<Node> side = elbo.schedule().stream()
                    .filter(node -> node.family() instanceof GaussianMomentsFamily
                            && node.shape().contains(row) == isAlongRows
                            && tables.stream().anyMatch(table -> elbo.meets(node, table)))
                    .toList();
            if (side.size() > 1) {
                double length = isAlongRows ? cells / row.size() : row.size();
                int next = schedule.lastIndexOf(side.get(side.size() - 1)) + 1;
                for (int count = 2; count <= Math.min(MAX_ITERATIONS, length / CELLS_PER_ITERATION); count++) {
                    schedule.addAll(next, side);
                }
            }
        }
        return schedule;
    }
}
