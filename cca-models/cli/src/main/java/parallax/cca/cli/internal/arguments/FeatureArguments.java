package parallax.cca.cli.internal.arguments;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.DisplayNames;
import parallax.cca.analysis.GeneSetTest;
import parallax.cca.io.DisplayNameReader;
import parallax.cca.io.GeneSetReader;
import parallax.cca.io.TableFormat;
import parallax.numerics.internal.io.FileErrors;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** What a command line says about the features: their display names, and the gene sets to test. */
public record FeatureArguments(DisplayNames displayNames, Optional<GeneSetTest> geneSets) {
    public static final Flag DISPLAY_NAMES = new Flag(
            "--display-names",
            "[NAME=]FILE",
            "A table of feature ids and the names to show in the figures, for every view or the one named. May be repeated.");
    public static final Flag GENE_SETS = new Flag(
            "--gene-sets", "FILE", "A GMT file of sets to test for enrichment. Members match ids or display names.");
    public static final Flag MIN_SET_SIZE =
            new Flag("--min-set-size", "N", "Test a set only in a view that has this many of its members. Default: 5.");

    public static void declare(CommandSpec command) {
        DISPLAY_NAMES.declareRepeatable(command);
        GENE_SETS.declare(command);
        MIN_SET_SIZE.declare(command);
    }

    public static List<Path> getInputPaths(ParseResult arguments) {
        return Stream.concat(
                        DISPLAY_NAMES.all(arguments).stream()
                                .map(argument -> NamedPath.of(argument).path()),
                        GENE_SETS.find(arguments).map(Path::of).stream())
                .toList();
    }

    /** Reads the files and checks them against {@code views}, so that bad input is refused before the fit. */
    public static FeatureArguments read(ParseResult arguments, TableFormat format, Views views) {
        DisplayNames names = DISPLAY_NAMES.all(arguments).stream()
                .map(NamedPath::of)
                .map(file -> DisplayNameReader.read(
                        file.path(),
                        format,
                        file.name().map(view -> Views.of(views.get(view))).orElse(views)))
                .reduce(DisplayNames.NONE, DisplayNames::and);
        Optional<Integer> minSetSize = MIN_SET_SIZE.count(arguments);
        if (GENE_SETS.find(arguments).isEmpty()) {
            if (minSetSize.isPresent()) {
                throw new BadInputException(MIN_SET_SIZE.name() + " needs " + GENE_SETS.name() + ".");
            }
            return new FeatureArguments(names, Optional.empty());
        }
        Path file = GENE_SETS.path(arguments);
        GeneSetTest defaults = GeneSetTest.of(GeneSetReader.read(file, format)).displayNames(names);
        GeneSetTest test = minSetSize.map(defaults::minSetSize).orElse(defaults);
        return FileErrors.withFileName(file, () -> {
            test.requireOverlap(views);
            return new FeatureArguments(names, Optional.of(test));
        });
    }

    /** Returns {@code analysis} with the display names, and with the enrichment of any gene sets. */
    public Analysis addTo(Analysis analysis) {
        Analysis named = analysis.with(displayNames);
        return geneSets.map(test -> named.with(test.test(analysis.fit(), analysis.views())))
                .orElse(named);
    }
}
