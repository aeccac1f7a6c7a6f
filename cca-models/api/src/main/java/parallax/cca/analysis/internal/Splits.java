package parallax.cca.analysis.internal;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.ArraySampler;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.numerics.internal.statistics.Grouping;

/** Ways to deal samples out at random that keep each group together. */
public final class Splits {
    private Splits() {}

    /** Returns the samples that a fit of this estimator would use. */
    public static Views usable(Estimator<?> estimator, Views views) {
        if (estimator.method().takesMissing()) {
            return views;
        }
        if (!estimator.method().imputesCells()) {
            views.forEach(view -> view.requireWholeRows(estimator.method().name()));
        }
        return views.completeSamples();
    }

    /** Returns the rows of each group of a table, or without one, of each fold group of the views. */
    public static List<int[]> groups(@Nullable SampleTable table, Views views) {
        return table == null ? views.listFoldGroups() : table.groups(views.ids());
    }

    /** Returns the index of each row's group. */
    public static int[] indexGroups(List<int[]> groups, int rowCount) {
        int[] indices = new int[rowCount];
        for (int group = 0; group < groups.size(); group++) {
            for (int row : groups.get(group)) {
                indices[row] = group;
            }
        }
        return indices;
    }

    /** Returns the groups of the listed rows, each numbered by the position of its first row among them. */
    public static int[] renumberGroups(int[] groupIndices, int[] rows) {
        return Grouping.findFirstEqual(rows.length, i -> groupIndices[rows[i]]);
    }

    /** Returns the groups of each sample group of the views, by their first rows. */
    public static List<List<int[]>> stratify(List<int[]> groups, Views views) {
        int[] strata = views.splitBySampleGroup(new int[views.samples()]);
        return Grouping.groupByKey(groups.size(), group -> strata[groups.get(group)[0]]).stream()
                .map(members -> Arrays.stream(members).mapToObj(groups::get).toList())
                .toList();
    }

    /** Returns the rows of as many groups as each stratum has, drawn from it with replacement. */
    public static int[] resample(List<List<int[]>> strata, UniformRandomProvider random) {
        return strata.stream()
                .flatMap(groups -> random.ints(groups.size(), 0, groups.size()).mapToObj(groups::get))
                .flatMapToInt(Arrays::stream)
                .toArray();
    }

    /** Returns an order of the rows in which each takes the place of one from its own block. */
    public static int[] permutation(List<int[]> blocks, int rows, UniformRandomProvider random) {
        int[] order = new int[rows];
        for (int[] block : blocks) {
            int[] shuffled = ArraySampler.shuffle(random, block.clone());
            for (int i = 0; i < block.length; i++) {
                order[block[i]] = shuffled[i];
            }
        }
        return order;
    }

    public static int atLeast(int least, int value, String option) {
        if (value < least) {
            throw new BadInputException("`" + option + "` must be at least " + least + ", not " + value + ".");
        }
        return value;
    }
}
