package parallax.inference.meanfield.internal.subsample;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.PermutationSampler;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.LogisticBound;
import parallax.inference.internal.family.Node;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.SurrogateFamily;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;

/**
 * Nested random subsamples of the rows of a streamed table. A sweep of all rows is costly, so the start, the pruning and the long first
 * steps happen on the smallest, and each fit starts the next.
 *
 * @param width the cells of all streamed tables in one row
 * @param indices the rows of each subsample, ascending. The last has all rows
 */
public record RowSubsamples(Dim row, double width, List<int[]> indices) {
    /** The smallest subsample has this many rows, as far as its cells stay between the next two limits. */
    private static final int FIRST_ROWS = 1000;

    private static final double MIN_FIRST_CELLS = 2e5;

    /** The start stores about ten tables of this size. */
    private static final double MAX_FIRST_CELLS = 4e6;

    private static final int MIN_FIRST_ROWS = 100;
    private static final double MIN_GROWTH = 3;
    private static final double MAX_GROWTH = 12;

    /** The rows that every subsample has of each group, so that the group's parameters are not left at their prior. */
    private static final int MIN_GROUP_ROWS = 20;

    /** Empty unless the rows are many, and independent given the other nodes. */
    public static Optional<RowSubsamples> find(Elbo elbo, UniformRandomProvider random) {
        List<Node> tables = elbo.listStreamedTables();
        Dim row = tables.isEmpty() ? null : tables.get(0).shape().get(0);
        if (row == null || !hasIndependentRows(elbo, row)) {
            return Optional.empty();
        }
        double width =
                tables.stream().mapToDouble(table -> table.shape().cells()).sum() / row.size();
        double firstCount = Math.max(
                MIN_FIRST_ROWS, Math.min(MAX_FIRST_CELLS / width, Math.max(FIRST_ROWS, MIN_FIRST_CELLS / width)));
        double growth = row.size() / firstCount;
        if (growth < MIN_GROWTH) {
            return Optional.empty();
        }
        int[] order = Matrices.indices(row.size());
        PermutationSampler.shuffle(random, order);
        boolean[] isRequired = findRequiredRows(elbo, row, order);
        int stepCount = (int) Math.ceil(Math.log(growth) / Math.log(MAX_GROWTH));
        List<int[]> indices = new ArrayList<>();
        for (int step = 0; step <= stepCount; step++) {
            long count = Math.round(firstCount * Math.pow(growth, (double) step / stepCount));
            indices.add(IntStream.range(0, order.length)
                    .filter(rank -> rank < count || isRequired[rank])
                    .map(rank -> order[rank])
                    .sorted()
                    .toArray());
        }
        return Optional.of(new RowSubsamples(row, width, indices));
    }

    private static boolean hasIndependentRows(Elbo elbo, Dim row) {
        for (Node node : elbo.nodes()) {
            Node owner = elbo.getOwner(node);
            boolean isSupported = (node.family() instanceof GaussianFamily && owner.equals(node))
                    || node.family() instanceof LogisticBound
                    || owner.family() instanceof SurrogateFamily;
            if (node.shape().contains(row)
                    && !(isSupported
                            && owner.plates().contains(row)
                            && node.plates().dims().indexOf(row) == 0
                            && node.multiplicity() == 1)) {
                return false;
            } else if (node.family() instanceof SurrogateFamily family && !family.canSelect(row)) {
                return false;
            }
        }
        for (Term term : elbo.terms()) {
            List<Use> alongRows = term.uses().stream()
                    .filter(use ->
                            use.node() >= 0 && elbo.node(use.node()).shape().contains(row))
                    .toList();
            if (term.monomial().summed().stream()
                                    .filter(axis -> axis.dim().equals(row))
                                    .count()
                            > 1
                    || alongRows.stream()
                            .anyMatch(use -> !use.axes().get(0).dim().equals(row))) {
                return false;
            }
        }
        return true;
    }

    /** For each rank in {@code order}, whether its row is among the first of some group. The groups are the indices that the rows take. */
    private static boolean[] findRequiredRows(Elbo elbo, Dim row, int[] order) {
        boolean[] isRequired = new boolean[order.length];
        elbo.terms().stream()
                .flatMap(term -> term.uses().stream())
                .filter(use -> use.axes().size() == 2 && use.axes().get(0).dim().equals(row))
                .map(Use::atom)
                .distinct()
                .forEach(atom -> {
                    if (atom instanceof Atom.Known known && known.selects()) {
                        int[] counts = new int[known.array().sizes[1]];
                        for (int rank = 0; rank < order.length; rank++) {
                            for (int group = 0; group < counts.length; group++) {
                                if (known.array().cells[order[rank] * counts.length + group] != 0) {
                                    isRequired[rank] |= counts[group]++ < MIN_GROUP_ROWS;
                                }
                            }
                        }
                    }
                });
        return isRequired;
    }

    /** The sizes of the subsamples, for the fit's explanation. */
    public String describe() {
        return "does not count the sweeps of the fits that gave the start, on "
                + indices.subList(0, indices.size() - 1).stream()
                        .map(rows -> Integer.toString(rows.length))
                        .collect(Collectors.joining(" and then "))
                + " of the " + row.size() + " rows along \"" + row.name() + "\"";
    }
}
