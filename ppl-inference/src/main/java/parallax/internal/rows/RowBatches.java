package parallax.internal.rows;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.rows.RowTemplate.Input;
import parallax.model.Site;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.linalg.Matrices;

/** Runs queries of a {@link RowModel} over any number of rows, in parallel batches if the rows are exchangeable. It keeps what it compiled. */
final class RowBatches {
    private static final int MAX_ROWS_PER_BATCH = 32;
    private static final int CELLS_PER_BATCH = 1 << 12;

    /** A series of another length needs another program, so the cache is bounded. */
    private static final int MAX_PROGRAMS = 32;

    /** Work on the rows from {@code first} up to but not including {@code end}, which are loaded. */
    @FunctionalInterface
    interface Task {
        void run(RowProgram.Batch batch, int first, int end);
    }

    private record Key(RowQuery query, int rowCount) {}

    private final RowModel model;
    private final RowTemplate template;
    private final boolean hasExchangeableRows;
    private final List<int[]> columns;
    private final Map<Key, RowProgram> programs = new ConcurrentHashMap<>();

    /** Takes, for each table, the indices of the modelled features among the data's. */
    RowBatches(RowModel model, List<int[]> columns) {
        this.model = model;
        this.columns = columns;
        template = model.instantiate(RowModel.ROW_COUNT).template();
        hasExchangeableRows = template.hasExchangeableRows();
    }

    RowTemplate template() {
        return template;
    }

    void forEach(RowQuery query, RowData data, Task task) {
        int size = chooseBatchSize(data.rowCount());
        if (programs.size() > MAX_PROGRAMS) {
            programs.clear();
        }
        RowProgram program =
                programs.computeIfAbsent(new Key(query, size), key -> query.compile(model.instantiate(size)));
        List<Map<Input, DMatrixRMaj>> sideInputs = readSideInputs(data, query.table());
        Parallel.forEach((data.rowCount() + size - 1) / size, index -> {
            int first = index * size;
            int count = Math.min(size, data.rowCount() - first);
            List<@Nullable DMatrixRMaj> values = new ArrayList<>(Collections.nCopies(columns.size(), null));
            for (RowData.Cells cells : data.cells()) {
                DMatrixRMaj all = cells.values()
                        .toMatrix(new LazyMatrix.Block(
                                first, count, 0, cells.values().columns()));
                values.set(cells.table(), Matrices.columns(all, columns.get(cells.table())));
            }
            List<Map<Input, DMatrixRMaj>> ownInputs = sideInputs.stream()
                    .map(table -> table.entrySet().stream()
                            .collect(Collectors.toMap(
                                    Map.Entry::getKey, input -> Matrices.rows(input.getValue(), first, count))))
                    .toList();
            task.run(program.load(values, ownInputs), first, first + count);
        });
    }

    int chooseBatchSize(int rowCount) {
        if (rowCount == 1 || !hasExchangeableRows) {
            return rowCount;
        }
        int width = columns.stream().mapToInt(indices -> indices.length).sum();
        return Math.max(1, Math.min(MAX_ROWS_PER_BATCH, CELLS_PER_BATCH / width));
    }

    /** Inputs that enter only the likelihood of an absent table are not asked for. */
    private List<Map<Input, DMatrixRMaj>> readSideInputs(RowData data, int target) {
        List<Site> sites = new ArrayList<>(template.findRowSites());
        for (int index = 0; index < columns.size(); index++) {
            int table = index;
            if (table != target && data.cells().stream().noneMatch(cells -> cells.table() == table)) {
                sites.remove(template.tables().get(table).site());
            }
        }
        Set<Expr> used = Graphs.variables(RowTemplate.listExpressions(sites));
        return IntStream.range(0, columns.size())
                .mapToObj(table -> template.tables().get(table).sideInputs().entrySet().stream()
                        .filter(input -> used.contains(input.getValue()))
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, input -> data.inputs().read(input.getKey(), table))))
                .toList();
    }
}
