package assignment;

import gradus.course.Communicator;
import gradus.course.World;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;

/** Lets a hot ring cool on a cold plate, and draws the result here and in heat.png. The arguments are the steps and the ranks. */
public final class Main {
    private static final int ROWS = 96, COLS = 192, PIXELS_PER_CELL = 4;
    private static final String SHADES = " .:-=+*#%@";

    private Main() {}

    public static void main(String[] args) throws IOException {
        int steps = args.length > 0 ? Integer.parseInt(args[0]) : 150;
        int ranks = args.length > 1 ? Integer.parseInt(args[1]) : 4;
        double[] plate = new double[ROWS * COLS];
        for (int cell = 0; cell < plate.length; cell++) {
            double radius = Math.hypot(cell / COLS - ROWS / 2, cell % COLS - COLS / 2);
            plate[cell] = radius > 22 && radius < 32 ? 100 : 0;
        }

        World world = new World(ranks);
        world.run(rank -> {
            Communicator mine = world.communicator(rank);
            int from = mine.firstRow(ROWS, rank) * COLS, to = mine.firstRow(ROWS, rank + 1) * COLS;
            double[] grid = Arrays.copyOfRange(plate, from, to);
            Heat.diffuse(ROWS, COLS, steps, grid, mine);
            System.arraycopy(grid, 0, plate, from, grid.length);
        });

        double hottest = Arrays.stream(plate).max().orElseThrow();
        print(plate, hottest);
        writePicture(plate, hottest, Path.of("heat.png"));
        System.out.printf("After %d steps the hottest cell has %.1f degrees. The picture is in heat.png.%n", steps, hottest);
    }

    /** A letter is twice as high as it is wide. */
    private static void print(double[] plate, double hottest) {
        for (int row = 3; row < ROWS; row += 6) {
            StringBuilder line = new StringBuilder();
            for (int col = 1; col < COLS; col += 3) {
                int shade = (int) (SHADES.length() * plate[row * COLS + col] / hottest);
                line.append(SHADES.charAt(Math.clamp(shade, 0, SHADES.length() - 1)));
            }
            System.out.println(line.toString().stripTrailing());
        }
    }

    /** From black through red and yellow to white. It does without ImageIO, which the Java in Gradus's bundle lacks. */
    private static void writePicture(double[] plate, double hottest, Path file) throws IOException {
        int width = COLS * PIXELS_PER_CELL, height = ROWS * PIXELS_PER_CELL;
        ByteArrayOutputStream pixels = new ByteArrayOutputStream();
        try (OutputStream packed = new DeflaterOutputStream(pixels)) {
            for (int y = 0; y < height; y++) {
                byte[] line = new byte[1 + 3 * width]; // A zero for "no filter", and then red, green and blue.
                for (int at = 0; at < 3 * width; at++) {
                    double heat = plate[y / PIXELS_PER_CELL * COLS + at / 3 / PIXELS_PER_CELL] / hottest;
                    line[1 + at] = (byte) Math.clamp((int) (255 * (3 * heat - at % 3)), 0, 255);
                }
                packed.write(line);
            }
        }
        byte bitsPerColour = 8, rgb = 2;
        try (OutputStream png = Files.newOutputStream(file)) {
            png.write("\211PNG\r\n\032\n".getBytes(StandardCharsets.ISO_8859_1));
            png.write(chunk("IHDR", ByteBuffer.allocate(13).putInt(width).putInt(height).put(bitsPerColour).put(rgb).array()));
            png.write(chunk("IDAT", pixels.toByteArray()));
            png.write(chunk("IEND", new byte[0]));
        }
    }

    private static byte[] chunk(String type, byte[] data) {
        ByteBuffer chunk = ByteBuffer.allocate(12 + data.length);
        chunk.putInt(data.length).put(type.getBytes(StandardCharsets.US_ASCII)).put(data);
        CRC32 checksum = new CRC32();
        checksum.update(chunk.array(), 4, 4 + data.length);
        return chunk.putInt((int) checksum.getValue()).array();
    }
}
