package assignment;

import gradus.course.Communicator;
import gradus.course.World;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageIO;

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
        ImageIO.write(picture(plate, hottest), "png", new File("heat.png"));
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

    /** From black through red and yellow to white. */
    private static BufferedImage picture(double[] plate, double hottest) {
        var image = new BufferedImage(COLS * PIXELS_PER_CELL, ROWS * PIXELS_PER_CELL, BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < image.getHeight(); y++) {
            for (int x = 0; x < image.getWidth(); x++) {
                int glow = (int) (3 * 255 * plate[y / PIXELS_PER_CELL * COLS + x / PIXELS_PER_CELL] / hottest);
                Color colour = new Color(Math.clamp(glow, 0, 255), Math.clamp(glow - 255, 0, 255), Math.clamp(glow - 510, 0, 255));
                image.setRGB(x, y, colour.getRGB());
            }
        }
        return image;
    }
}
