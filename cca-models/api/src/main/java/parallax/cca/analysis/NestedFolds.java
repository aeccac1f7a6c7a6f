package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The splits of a nested cross-validation. The inner folds are other outer folds, so one fit without folds a and b validates
 * on b for the outer fold a, and on a for b: five folds take 10 inner fits, not 20, and 3 if the folds are large.
 */
final class NestedFolds {
    private static final int MAX_INNER_FOLDS = 4;
    /** An outer fold gets no further inner fold once they hold this many samples. */
    private static final int SUFFICIENT_VALIDATION_SAMPLES = 500;

    /** The rows that a fit leaves out, and the sets of rows that it is scored on. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Split(int[] excluded, List<int[]> tests) {}

    /** One test set of one split. */
    record TestIndex(int split, int test) {}

    private final List<Split> splits = new ArrayList<>();
    private final List<List<TestIndex>> inner = new ArrayList<>();

    /**
     * Plans the splits. Those of the outer folds come first.
     *
     * @param outer the rows of each fold of each repeat
     * @param groupIndices the group of each row
     * @param nested whether there is a choice for inner folds to make
     */
    NestedFolds(List<int[]> outer, int folds, int[] groupIndices, boolean nested) {
        outer.forEach(rows -> splits.add(new Split(rows, List.of(rows))));
        int innerCount = (int) Math.min(
                MAX_INNER_FOLDS, Math.ceil((double) SUFFICIENT_VALIDATION_SAMPLES * folds / groupIndices.length));
        Map<List<Integer>, Integer> splitByPair = new HashMap<>();
        for (int fold = 0; fold < outer.size(); fold++) {
            if (!nested) {
                inner.add(List.of());
            } else if (folds == 2) {
                inner.add(addHalves(outer.get(fold), outer.get(fold ^ 1), groupIndices));
            } else {
                List<TestIndex> tests = new ArrayList<>();
                for (int neighbour : listNeighbours(fold % folds, folds, innerCount)) {
                    int other = fold - fold % folds + neighbour;
                    int split = splitByPair.computeIfAbsent(
                            List.of(Math.min(fold, other), Math.max(fold, other)),
                            pair -> addPair(outer.get(pair.get(0)), outer.get(pair.get(1))));
                    tests.add(new TestIndex(split, other < fold ? 0 : 1));
                }
                inner.add(tests);
            }
        }
    }

    List<Split> getSplits() {
        return splits;
    }

    /** Returns the tests of an outer fold's search. Neither they nor their fits include that fold. */
    List<TestIndex> getInnerTests(int fold) {
        return inner.get(fold);
    }

    /** Even folds look up first and odd ones down, so that two folds choose each other and share a fit. */
    private static int[] listNeighbours(int fold, int folds, int count) {
        return IntStream.of(1, -1, 2, -2)
                .map(offset -> Math.floorMod(fold % 2 == 0 ? fold + offset : fold - offset, folds))
                .distinct()
                .limit(count)
                .toArray();
    }

    private int addPair(int[] first, int[] second) {
        splits.add(new Split(concatenate(first, second), List.of(first, second)));
        return splits.size() - 1;
    }

    /** With two folds there is no third to train on, so the groups of the training fold are halved. */
    private List<TestIndex> addHalves(int[] heldOut, int[] training, int[] groupIndices) {
        int[] groups = Arrays.stream(training)
                .map(row -> groupIndices[row])
                .distinct()
                .sorted()
                .toArray();
        List<TestIndex> tests = new ArrayList<>();
        for (int half = 0; half < 2; half++) {
            int parity = half;
            int[] rows = Arrays.stream(training)
                    .filter(row -> Arrays.binarySearch(groups, groupIndices[row]) % 2 == parity)
                    .toArray();
            if (rows.length >= Criterion.MIN_FOLD_SAMPLES && rows.length < training.length) {
                tests.add(new TestIndex(splits.size(), 0));
                splits.add(new Split(concatenate(heldOut, rows), List.of(rows)));
            }
        }
        return tests;
    }

    private static int[] concatenate(int[] first, int[] second) {
        return IntStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
    }
}
