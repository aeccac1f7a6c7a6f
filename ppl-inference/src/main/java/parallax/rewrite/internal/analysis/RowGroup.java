package parallax.rewrite.internal.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.graph.internal.transform.Selection;
import parallax.model.Site;
import parallax.numerics.internal.statistics.Grouping;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Some of the rows of data. Where they share their pattern of missing cells, their loadings and their noise, they share a covariance.
 *
 * @param all the dimension of all the rows
 * @param own the dimension of these rows
 * @param positions where each of them lies among all
 * @param hasEqualParameters whether they were grouped by the data behind their loadings and noise too
 */
public record RowGroup(Dim all, Dim own, Expr positions, boolean hasEqualParameters) {
    /** Rarer patterns are handled row by row, together, since each group adds to the code. */
    private static final int MIN_ROWS = 8;

    /** With fewer cells in an average group, the code for each costs more than a shared covariance saves. */
    private static final int MIN_CELLS = 64;

    private static final int MAX_GROUPS = 32;

    public static RowGroup whole(Dim row) {
        return new RowGroup(row, row, Expr.index(row), false);
    }

    /** Groups the rows by their missing cells in all of {@code sites}, and by the data that {@code parameters} depend on, such as a group index. */
    public static List<RowGroup> groupByCovariance(Dim row, List<Site.Observed> sites, List<Expr> parameters) {
        double cellCount =
                sites.stream().mapToDouble(site -> site.shape().cells()).sum();
        int maxClassCount = (int) Math.min((double) row.size() / MIN_ROWS, cellCount / MIN_CELLS);
        Optional<RowPartition> partition = RowPartition.findRowData(row, parameters)
                .filter(data -> !data.isEmpty())
                .flatMap(data -> RowPartition.of(row, data, maxClassCount));
        List<Tensor> varying = sites.stream()
                .map(Site.Observed::present)
                .filter(mask -> mask.shape().contains(row))
                .map(mask -> mask.value().arranged(Shape.of(row).with(mask.shape())))
                .toList();
        if (varying.isEmpty() && partition.isEmpty()) {
            return List.of(whole(row));
        }
        List<int[]> patterns = Grouping.groupByKey(
                row.size(),
                i -> List.of(
                        findPattern(varying, i, row.size()),
                        partition.map(classes -> classes.getClassIndex(i)).orElse(0)));
        patterns.sort(Comparator.comparingInt(rows -> -rows.length));
        List<RowGroup> groups = new ArrayList<>();
        List<int[]> others = new ArrayList<>();
        for (int[] rows : patterns) {
            if (rows.length >= MIN_ROWS && groups.size() < MAX_GROUPS) {
                groups.add(of(row, rows, groups.size(), partition.isPresent()));
            } else {
                others.add(rows);
            }
        }
        if (!others.isEmpty()) {
            groups.add(of(row, others.stream().flatMapToInt(Arrays::stream).toArray(), groups.size(), false));
        }
        return groups;
    }

    private static List<BitSet> findPattern(List<Tensor> masks, int row, int rowCount) {
        return masks.stream()
                .map(mask -> {
                    int width = mask.size() / rowCount;
                    return Grouping.findPattern(width, cell -> mask.cell(row * width + cell) != 0);
                })
                .toList();
    }

    private static RowGroup of(Dim row, int[] rows, int number, boolean hasEqualParameters) {
        Dim own = Dim.of(row.name() + " group " + number, rows.length);
        return new RowGroup(row, own, Expr.of(rows, own), hasEqualParameters);
    }

    /** These rows of a value. */
    public Expr select(Expr value) {
        return own.equals(all)
                ? value
                : Selection.take(List.of(value), all, positions).get(0);
    }

    /** A value over these rows, scattered to their indices, with zeros for the other rows. */
    public Expr scatter(Expr value) {
        return own.equals(all) ? value : value.sumByGroup(all, positions);
    }

    /** These rows of a site whose mean is {@code loadings . latents + rest}; empty if they have no data there. */
    public Optional<GaussianRows.Part> partOf(Site.Observed site, Expr loadings, Expr rest) {
        Expr present = withoutRepeats(select(site.present()));
        if (present.isAll(0)) {
            return Optional.empty();
        }
        Expr residual = select(site.value().onlyWhere(site.present())).minus(selectParameter(rest));
        GaussianNoise noise =
                GaussianNoise.of(site.distribution(), site.shape().without(all), present, this::selectParameter);
        // Where data is missing its covariates may be too, and NaN must not reach a product.
        Expr guard = present.shape().contains(own) || hasMissing(rest) ? present : Expr.of(1);
        Expr slopes = hasMissing(loadings) ? selectParameter(loadings).onlyWhere(present) : selectParameter(loadings);
        return Optional.of(new GaussianRows.Part(residual.onlyWhere(guard), slopes, noise));
    }

    /** These rows of a value, less the dimension of the rows wherever their data is equal. */
    private Expr selectParameter(Expr value) {
        Expr selected = select(value);
        return hasEqualParameters
                ? Graphs.transform(List.of(selected), node -> node.isConstant() ? withoutRepeats(node) : node)
                        .get(0)
                : selected;
    }

    private static boolean hasMissing(Expr value) {
        return Graphs.inOrder(List.of(value)).stream()
                .anyMatch(node ->
                        node.op() instanceof Leaf.Data data && data.values().find(Double::isNaN) >= 0);
    }

    private Expr withoutRepeats(Expr constant) {
        if (!constant.shape().contains(own) || own.size() == 0) {
            return constant;
        }
        Expr first = constant.at(own, 0);
        return constant.equalTo(first).isAll(1) ? first : constant;
    }
}
