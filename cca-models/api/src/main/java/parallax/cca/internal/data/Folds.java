package parallax.cca.internal.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.ArraySampler;

/** Random stratified folds that keep each group of samples together. */
public final class Folds {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Fold(List<Integer> rows, int[] stratumCounts) {}

    private Folds() {}

    /**
     * Returns the rows of each fold. Larger groups go first, each to the fold with the fewest rows of its strata so far, and of those to the smallest.
     *
     * @param strata the stratum of each row, from 0
     */
    public static List<int[]> assign(List<int[]> groups, int[] strata, int count, UniformRandomProvider random) {
        int[][] order = ArraySampler.shuffle(random, groups.toArray(new int[0][]));
        Arrays.sort(
                order,
                Comparator.<int[]>comparingInt(group -> -group.length).thenComparingInt(group -> strata[group[0]]));
        int stratumCount = Arrays.stream(strata).max().orElseThrow() + 1;
        List<Fold> folds = Stream.generate(() -> new Fold(new ArrayList<>(), new int[stratumCount]))
                .limit(count)
                .toList();
        for (int[] group : order) {
            Fold chosen = Collections.min(
                    folds,
                    Comparator.<Fold>comparingLong(fold -> countSameStratum(fold, group, strata))
                            .thenComparingInt(fold -> fold.rows.size()));
            for (int row : group) {
                chosen.rows.add(row);
                chosen.stratumCounts[strata[row]]++;
            }
        }
        return folds.stream()
                .map(fold ->
                        fold.rows.stream().mapToInt(Integer::intValue).sorted().toArray())
                .toList();
    }

    /** Returns the rows below {@code count} that are not listed. */
    public static int[] complement(int[] rows, int count) {
        BitSet listed = new BitSet(count);
        Arrays.stream(rows).forEach(listed::set);
        listed.flip(0, count);
        return listed.stream().toArray();
    }

    /** Counts the pairs of a row of the group and a row of the fold that are in the same stratum. */
    private static long countSameStratum(Fold fold, int[] group, int[] strata) {
        long count = 0;
        for (int row : group) {
            count += fold.stratumCounts[strata[row]];
        }
        return count;
    }
}
