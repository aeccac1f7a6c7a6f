package parallax.cca.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.BadInputException;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.internal.csv.CellCursor;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.csv.TableFile;

/** Reads a GMT file, plain or gzipped. Each line has a set's name, a description and its members, separated by tabs. */
public final class GeneSetReader {
    private GeneSetReader() {}

    /** Returns each set's distinct members by its name, in the order of a UTF-8 file. */
    public static Map<String, List<String>> read(Path file) {
        return read(file, TableFormat.DEFAULT);
    }

    /** Does the same in the encoding of {@code format}. */
    public static Map<String, List<String>> read(Path file, TableFormat format) {
        return FileErrors.withFileName(file, () -> {
            try (TableFile text = TableFile.open(file, "", format.options())) {
                return readSets(text.scanner('\t'));
            }
        });
    }

    private static Map<String, List<String>> readSets(CellCursor scanner) throws IOException {
        Map<String, List<String>> sets = new LinkedHashMap<>();
        Map<String, Long> lineNumbers = new HashMap<>();
        // A collection repeats each gene in hundreds of sets.
        Map<String, String> interned = new HashMap<>();
        while (scanner.nextLine()) {
            String name = scanner.text();
            Set<String> members = new LinkedHashSet<>();
            while (scanner.hasCell()) {
                String cell = scanner.text();
                if (scanner.column() > 2 && !cell.isEmpty()) {
                    members.add(interned.computeIfAbsent(cell, first -> first));
                }
            }
            if (name.startsWith("#") || (members.isEmpty() && (name.isEmpty() || scanner.column() > 1))) {
                continue;
            }
            if (members.isEmpty() || name.isEmpty()) {
                throw new BadInputException("line " + scanner.line()
                        + (name.isEmpty() ? " has no set name." : " (" + Names.quoted(name) + ") has no tab.")
                        + " Each line of a GMT file has a name, a description and the members, separated by tabs.");
            }
            List<String> earlier = sets.putIfAbsent(name, List.copyOf(members));
            lineNumbers.putIfAbsent(name, scanner.line());
            if (earlier != null && !members.equals(Set.copyOf(earlier))) {
                throw new BadInputException("line " + scanner.line() + " repeats the set " + Names.quoted(name)
                        + " of line " + lineNumbers.get(name) + " with other members. Give each set its own name.");
            }
        }
        if (sets.isEmpty()) {
            throw new BadInputException("no line has a name, a description and members, separated by tabs.");
        }
        return Collections.unmodifiableMap(sets);
    }
}
