package parallax.data;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.labels.Levels;
import parallax.tables.TableOptions;
import parallax.tables.internal.csv.Names;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The columns of a text table, or the variables of a file in Stan's JSON format, as the data of a model. Immutable.
 *
 * <pre>{@code
 * Data data = Data.read(Path.of("trial.csv"));
 * Dim clinic = data.levels("clinic");
 * Expr mean = m.sample("baseline", Normal.standard(), clinic).take(clinic, data.index("clinic"));
 * m.observe("y", Normal.meanSd(mean, 1), data.response("y"));
 * }</pre>
 */
public final class Data {
    private final DataFile file;

    /** The file from which types, levels, means and scales are learnt. */
    private final DataFile training;

    private final Declarations declarations;

    private Data(DataFile file, DataFile training, Declarations declarations) {
        this.file = file;
        this.training = training;
        this.declarations = declarations;
    }

    /** Reads Stan's JSON if the name ends in {@code .json}, and otherwise a text table with a header. It needs no id column. */
    public static Data read(Path file) {
        return read(file, TableOptions.DEFAULT);
    }

    /** Reads a table with the given options. If they name an id column, its ids label the {@linkplain #row rows}. */
    public static Data read(Path file, TableOptions options) {
        DataFile content = DataFile.read(file, options);
        return new Data(content, content, Declarations.NONE);
    }

    /** Returns these new rows with the types, levels, means and scales of the data that the model was fitted to. */
    public Data codedAs(Data training) {
        return new Data(file, training.training, training.declarations.merge(declarations));
    }

    /** Returns this data with variables that a design or a response takes as categories, even if they hold numbers. */
    public Data categorical(String... names) {
        return with(declarations.withType(requireVariables(names), true));
    }

    /** Returns this data with variables that a design takes as numbers, even if they look like category codes. */
    public Data numeric(String... names) {
        return with(declarations.withType(requireVariables(names), false));
    }

    /** Returns this data with a categorical variable whose levels are these, in this order. Some may never occur. */
    public Data withLevels(String name, String... levels) {
        requireVariables(name);
        List<String> ordered = Stream.of(levels).map(Levels::normalize).toList();
        if (ordered.isEmpty() || ordered.contains("") || Set.copyOf(ordered).size() < ordered.size()) {
            throw new BadInputException("The levels of " + Names.quoted(name)
                    + " must be distinct and not empty, but are " + ordered + ".");
        }
        return with(declarations.withLevels(name, ordered));
    }

    /** Returns this data with variables whose levels are distinct even if they differ only in case, as Aa and aa do. */
    public Data exactLevels(String... names) {
        return with(declarations.withExactLevels(requireVariables(names)));
    }

    /** Returns this data with variables that may have levels that training lacks. Predictions draw their effects from the prior. */
    public Data allowNewLevels(String... names) {
        return with(declarations.withNewLevels(requireVariables(names)));
    }

    /** Returns the names of the variables, in the file's order. */
    public List<String> names() {
        return List.copyOf(file.variables().keySet());
    }

    /** Returns what was inferred about the file's layout, such as a title above the header. */
    public List<String> notes() {
        return file.notes();
    }

    /** Returns the dimension of the rows, which is named "row". In JSON, all arrays must have one length. */
    public Dim row() {
        return file.getRow();
    }

    /** Returns a scalar that holds a size, such as Stan's {@code N}. */
    public int size(String name) {
        Variable variable = file.getVariable(name);
        double value = variable.getSizes().isEmpty() ? variable.parseNumbers()[0] : Double.NaN;
        if (value < 0 || value != (int) value) {
            throw new BadInputException(variable.describe() + " is not a size, which is one non-negative integer.");
        }
        return (int) value;
    }

    /**
     * Returns a variable's numbers, with NaN where one is missing.
     *
     * @param dims one for each axis; with none, a column or a vector spans the {@linkplain #row rows}
     */
    public Expr get(String name, Dim... dims) {
        Variable variable = file.getVariable(name);
        return Expr.of(Tensor.wrap(resolveShape(variable, dims), variable.parseNumbers()));
    }

    /**
     * Returns a variable to observe: its numbers, or if it is text or declared categorical, the indices of its levels. Missing values
     * are NaN, and so is the whole variable if new rows lack it.
     */
    public Expr response(String name) {
        Variable fitted = training.getVariable(name);
        if (!file.variables().containsKey(name)) {
            return Expr.fill(Double.NaN, Shape.of(row()));
        }
        return declarations.categorical().getOrDefault(name, fitted.isText())
                ? Expr.of(Tensor.wrap(resolveShape(file.getVariable(name)), findIndices(name, levels(name))))
                : get(name);
    }

    /** Returns a dimension with the variable's name, labelled by its levels: numbers in ascending order, or text in lexicographic order. */
    public Dim levels(String name) {
        List<String> known = declarations.levels().containsKey(name)
                ? declarations.levels().get(name)
                : Levels.sort(parseLevels(training, name));
        if (known.isEmpty()) {
            throw new BadInputException(
                    training.getVariable(name).describe() + " has no level, because every value is missing.");
        }
        if (!declarations.newLevels().contains(name) || !file.variables().containsKey(name)) {
            return Dim.of(name, known);
        }
        List<String> own = Levels.sort(Levels.matchSpelling(parseLevels(file, name), known));
        return Dim.of(
                name, Stream.concat(known.stream(), own.stream()).distinct().toList());
    }

    /** Returns each row's index along the variable's {@link #levels}, from 0, for {@link Expr#take}. No value may be missing. */
    public Expr index(String name) {
        return index(name, levels(name));
    }

    /**
     * Returns each value's index along {@code levels}, from 0. A labelled dimension is matched by label. Along an unlabelled one the
     * values are indices from 1, as in Stan.
     *
     * @param dims as for {@link #get}
     */
    public Expr index(String name, Dim levels, Dim... dims) {
        Variable variable = file.getVariable(name);
        return Expr.of(Tensor.wrap(resolveShape(variable, dims), requirePresent(variable, findIndices(name, levels))));
    }

    /** Returns the design matrix of these variables, without an intercept. */
    public Design design(String... names) {
        if (names.length == 0 || Set.copyOf(List.of(names)).size() < names.length) {
            throw new BadInputException("A design needs one or more distinct variables, not " + List.of(names) + ".");
        }
        Variable first = file.getVariable(names[0]);
        Dim row = file.getRow(first.getSizes().isEmpty() ? 1 : first.getSizes().get(0));
        return new Design(
                row, Stream.of(names).flatMap(name -> listColumns(name, row)).toList());
    }

    @Override
    public String toString() {
        return file.path() + " " + names();
    }

    private Stream<Design.Column> listColumns(String name, Dim row) {
        Variable fitted = training.getVariable(name);
        Variable variable = file.getVariable(name);
        resolveShape(variable, row);
        Boolean declared = declarations.categorical().get(name);
        if (declared == null ? !fitted.inferCategorical() : !declared) {
            double[] values = requirePresent(variable, variable.parseNumbers());
            return Stream.of(Design.Column.ofNumbers(
                    name, values, variable == fitted ? values : requirePresent(fitted, fitted.parseNumbers())));
        }
        Dim levels = levels(name);
        double[] indices = requirePresent(variable, findIndices(name, levels));
        return IntStream.range(1, levels.size())
                .mapToObj(level -> Design.Column.ofIndicator(name + "=" + levels.label(level), indices, level));
    }

    /** Returns each cell's index along {@code levels}, or NaN if it is missing. */
    private double[] findIndices(String name, Dim levels) {
        List<String> labels = levels.isLabelled()
                ? IntStream.range(0, levels.size()).mapToObj(levels::label).toList()
                : new Labels("", levels.size());
        Map<String, Integer> indices = Labels.positions(labels);
        List<String> cells = Levels.matchSpelling(parseLevels(file, name), labels);
        double[] found = new double[cells.size()];
        for (int cell = 0; cell < found.length; cell++) {
            Integer index = indices.get(cells.get(cell));
            if (index == null && !cells.get(cell).isEmpty()) {
                throw new BadInputException(file.getVariable(name).describeCell(cell) + " holds "
                        + Names.quoted(cells.get(cell)) + describeUnknownLevel(name, levels, labels));
            }
            found[cell] = index == null ? Double.NaN : index;
        }
        return found;
    }

    private String describeUnknownLevel(String name, Dim levels, List<String> labels) {
        if (!levels.isLabelled()) {
            return ", which is not an index from 1 to " + levels.size() + " along " + Names.quoted(levels.name()) + ".";
        }
        boolean isLearnt = !file.path().equals(training.path()) && levels.name().equals(name);
        return ", which is not among the " + (isLearnt ? "training levels " : "levels ") + Names.quoteFirst(labels)
                + "."
                + (isLearnt
                        ? " Correct it, or list the variable in `allowNewLevels` to draw its effect from the prior."
                        : "");
    }

    private List<String> parseLevels(DataFile source, String name) {
        boolean asText = declarations.levels().containsKey(name)
                || training.getVariable(name).isText();
        return source.getVariable(name)
                .parseLevels(asText, declarations.exactLevels().contains(name));
    }

    private Shape resolveShape(Variable variable, Dim... dims) {
        List<Integer> sizes = variable.getSizes();
        if (dims.length == 0 && sizes.size() == 1) {
            return Shape.of(file.getRow(sizes.get(0)));
        }
        List<Integer> expected = Stream.of(dims).map(Dim::size).toList();
        // JSON writes any array with no elements as [].
        if (!sizes.equals(expected) && !(sizes.contains(0) && expected.contains(0))) {
            throw new BadInputException(variable.describe()
                    + (sizes.isEmpty() ? " is a scalar" : " has the sizes " + sizes) + ", but the dimensions given are "
                    + List.of(dims) + ". Give one dimension for each axis, outermost first.");
        }
        return Shape.of(dims);
    }

    private static double[] requirePresent(Variable variable, double[] values) {
        for (int cell = 0; cell < values.length; cell++) {
            if (!Double.isFinite(values[cell])) {
                long count = Arrays.stream(values)
                        .filter(value -> !Double.isFinite(value))
                        .count();
                throw new BadInputException(variable.describeCell(cell)
                        + (Double.isNaN(values[cell]) ? " is missing" : " is infinite")
                        + ", but a covariate needs a finite value in every row (" + count + " of " + values.length
                        + " lack one). Remove those rows, or impute the values.");
            }
        }
        return values;
    }

    private List<String> requireVariables(String... names) {
        Stream.of(names).forEach(training::getVariable);
        return List.of(names);
    }

    private Data with(Declarations changed) {
        return new Data(file, training, changed);
    }
}
