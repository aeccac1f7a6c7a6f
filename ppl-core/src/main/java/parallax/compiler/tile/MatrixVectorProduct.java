package parallax.compiler.tile;

/**
 * Sums the lines of a constant matrix, each times a scalar, as in a linear predictor. It takes four lines in a pass, and so
 * loads and stores the sum a quarter as often as a kernel would.
 *
 * @param matrix the cells by tile and line
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record MatrixVectorProduct(double[][][] matrix, Access weights, int result) implements Instruction {
    private static final double[] ZEROS = new double[Tile.LENGTH];

    @Override
    public void run(Tile tile) {
        double[][] lines = matrix[tile.start / Tile.LENGTH];
        double[] sum = tile.registers[result];
        System.arraycopy(ZEROS, 0, sum, 0, tile.length);
        for (int first = 0; first < lines.length; first += 4) {
            addFourLines(lines, first, tile, sum);
        }
    }

    private void addFourLines(double[][] lines, int first, Tile tile, double[] sum) {
        int count = lines.length - first;
        double[] a = lines[first];
        double[] b = count > 1 ? lines[first + 1] : ZEROS;
        double[] c = count > 2 ? lines[first + 2] : ZEROS;
        double[] d = count > 3 ? lines[first + 3] : ZEROS;
        double weightA = weights.read(tile, first);
        double weightB = count > 1 ? weights.read(tile, first + 1) : 0;
        double weightC = count > 2 ? weights.read(tile, first + 2) : 0;
        double weightD = count > 3 ? weights.read(tile, first + 3) : 0;
        for (int i = 0, length = tile.length; i < length; i++) {
            sum[i] += (a[i] * weightA + b[i] * weightB) + (c[i] * weightC + d[i] * weightD);
        }
    }
}
