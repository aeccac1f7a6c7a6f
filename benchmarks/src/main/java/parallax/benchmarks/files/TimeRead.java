package parallax.benchmarks.files;

import java.nio.file.Path;
import parallax.cca.View;
import parallax.cca.io.ViewReader;
import parallax.numerics.SparseRows;

/** Times {@link ViewReader#read} on the file that is its argument. */
public final class TimeRead {
    private static final int READ_COUNT = 3;

    private TimeRead() {}

    /** Prints the seconds of the first read and of the fastest later one, and a checksum of the view, as JSON. */
    public static void main(String[] args) {
        double[] seconds = new double[READ_COUNT];
        double checksum = 0;
        for (int i = 0; i < READ_COUNT; i++) {
            long start = System.nanoTime();
            View view = ViewReader.read(Path.of(args[0]));
            seconds[i] = (System.nanoTime() - start) / 1e9;
            checksum = i == 0 ? computeChecksum(view) : checksum;
        }
        System.out.println("{\"cold_seconds\": " + seconds[0] + ", \"warm_seconds\": "
                + Math.min(seconds[1], seconds[2]) + ", \"checksum\": " + checksum + "}");
    }

    /** Returns the sum of each value times its row number and its column number. */
    private static double computeChecksum(View view) {
        SparseRows sparse = view.findSparseValues().orElse(null);
        double sum = 0;
        for (int row = 0; row < view.samples(); row++) {
            if (sparse == null) {
                for (int column = 0; column < view.features(); column++) {
                    sum += view.get(row, column) * (row + 1) * (column + 1);
                }
            } else {
                for (int entry = sparse.getRowStart(row); entry < sparse.getRowStart(row + 1); entry++) {
                    sum += sparse.getValue(entry) * (row + 1) * (sparse.getColumn(entry) + 1);
                }
            }
        }
        return sum;
    }
}
