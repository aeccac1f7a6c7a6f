package parallax.cca.spark;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import parallax.BadInputException;

/**
 * Resolves names among the top-level columns of a schema, following {@code spark.sql.caseSensitive}. A name is literal, so
 * it may hold dots and backticks; it may also be quoted in backticks, as elsewhere in Spark.
 */
record ColumnResolver(StructType schema, boolean caseSensitive) {
    /** The suffix is what VectorAssembler appends to the name of a vector column for each of its elements. */
    private static final Pattern QUOTED_NAME = Pattern.compile("`((?:[^`]|``)+)`(_.*)?", Pattern.DOTALL);

    /** Uses the setting of the data set's own session. */
    static ColumnResolver of(Dataset<?> data) {
        return new ColumnResolver(
                data.schema(), data.sparkSession().sessionState().conf().caseSensitiveAnalysis());
    }

    /** Uses the setting of the active session. */
    static ColumnResolver of(StructType schema) {
        return new ColumnResolver(schema, SQLConf.get().caseSensitiveAnalysis());
    }

    static Column toColumn(StructField field) {
        return functions.col(QuotingUtils.quoteIdentifier(field.name()));
    }

    /** Removes the backticks that quote a name, if there are any. */
    static String unquote(String name) {
        Matcher quoted = QUOTED_NAME.matcher(name);
        return quoted.matches() ? quoted.group(1).replace("``", "`") + name.substring(quoted.end(1) + 1) : name;
    }

    /** Returns the column of this name, if there is one, and throws if there are several. */
    Optional<StructField> findField(String name) {
        List<StructField> matches = findMatches(removeQuoting(name));
        if (matches.size() > 1) {
            throw new BadInputException("The column name \"" + name + "\" is ambiguous: it matches "
                    + matches.stream().map(StructField::name).toList() + " with spark.sql.caseSensitive="
                    + caseSensitive + ". Rename or drop all but one.");
        }
        return matches.stream().findFirst();
    }

    /** Returns the vector columns of these names, and throws unless each name has a column of its own. */
    List<StructField> resolveViews(List<String> names) {
        List<StructField> fields = names.stream().map(this::resolveView).toList();
        if (fields.isEmpty()
                || fields.stream().map(StructField::name).distinct().count() < fields.size()) {
            throw new BadInputException("Name each view's column once; the columns given are " + names
                    + ", with spark.sql.caseSensitive=" + caseSensitive + ".");
        }
        return fields;
    }

    /** Returns the name without its quoting, unless the backticks are part of a column's name. */
    String removeQuoting(String name) {
        return hasColumn(name) ? name : unquote(name);
    }

    boolean hasColumn(String name) {
        return !findMatches(name).isEmpty();
    }

    /** Respells each declared feature name as the model has it. Feature names come from column names, and match as those do. */
    List<String> resolveFeatureNames(List<String> declaredNames, List<String> modelNames) {
        Set<String> declared = new HashSet<>(declaredNames);
        Set<String> known = new HashSet<>(modelNames);
        Map<String, String> unmatched = new HashMap<>();
        modelNames.stream()
                .filter(name -> !declared.contains(name))
                .forEach(name -> unmatched.put(foldCase(unquote(name)), name));
        return declaredNames.stream()
                .map(name -> known.contains(name) ? name : unmatched.getOrDefault(foldCase(name), name))
                .toList();
    }

    private StructField resolveView(String name) {
        StructField field = findField(name)
                .orElseThrow(() -> new BadInputException(
                        "There is no column \"" + name + "\" among " + List.of(schema.fieldNames()) + "."));
        VectorColumns.requireVectorType(field);
        return field;
    }

    private List<StructField> findMatches(String name) {
        return Arrays.stream(schema.fields())
                .filter(field ->
                        caseSensitive ? field.name().equals(name) : field.name().equalsIgnoreCase(name))
                .toList();
    }

    private String foldCase(String name) {
        return caseSensitive ? name : name.toLowerCase(Locale.ROOT);
    }
}
