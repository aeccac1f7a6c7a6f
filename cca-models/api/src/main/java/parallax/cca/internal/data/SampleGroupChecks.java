package parallax.cca.internal.data;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.statistics.Grouping;

/** The refusals of sample groups. Each takes the id and the group of every sample, with the empty string where that is missing. */
public final class SampleGroupChecks {
    private SampleGroupChecks() {}

    /** Refuses training samples without a group, and groups of one sample. */
    public static void requireFittable(List<String> ids, List<String> groups) {
        requirePresent(ids, groups);
        List<String> singletons = Grouping.groupByKey(groups.size(), groups::get).stream()
                .filter(members -> members.length == 1)
                .map(members -> groups.get(members[0]))
                .toList();
        if (!singletons.isEmpty()) {
            throw new BadInputException(
                    "A sample group needs at least 2 training samples to have a mean and a variance, but these have only 1: "
                            + Labels.sample(singletons)
                            + ". Merge each with another group, or leave its sample out. Cross-validation needs 2 in every training fold.");
        }
    }

    /** Refuses new samples that are in none of the {@code trainingGroups}. */
    public static void requireKnown(List<String> ids, List<String> groups, List<String> trainingGroups) {
        requirePresent(ids, groups);
        Set<String> known = Set.copyOf(trainingGroups);
        List<String> unknown = groups.stream()
                .filter(group -> !known.contains(group))
                .distinct()
                .toList();
        if (!unknown.isEmpty()) {
            throw new BadInputException(
                    "The model has no mean for sample groups that training lacked: " + Labels.sample(unknown)
                            + "; it has " + Labels.sample(trainingGroups)
                            + ". Fit again with samples of those groups, or assign them to a group that the model has.");
        }
    }

    private static void requirePresent(List<String> ids, List<String> groups) {
        List<String> ungrouped = IntStream.range(0, ids.size())
                .filter(row -> groups.get(row).isEmpty())
                .mapToObj(ids::get)
                .toList();
        if (!ungrouped.isEmpty()) {
            throw new BadInputException(ungrouped.size() + " of " + ids.size() + " samples have no sample group: "
                    + Labels.sample(ungrouped) + ". Give each sample a group, or leave those samples out.");
        }
    }
}
