package gradus.grading.mpj;

import gradus.grading.assignment.RubricItem;
import gradus.grading.call.CallChild;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import gradus.grading.child.ChildLoop.Mishap;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Every rank calls this method of the entry class, after {@code MPI.Init}:
 *
 * <pre>static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c)</pre>
 *
 * Rank 0 has the whole matrices and returns the minima. The other ranks get null for all three.
 */
final class MpjChild implements Callee {

    /** m, n and k, which every rank gets. */
    private static final int SIZES = 3;

    private final Path classes;
    private final String entry;

    private @Nullable MpjWorld world;
    private boolean counting;
    private List<MethodHandle> methods = List.of();
    private @Nullable Invocation loaded;

    private MpjChild(String[] args) {
        classes = Path.of(args[0]);
        entry = args[1];
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        System.setErr(MpjErrors.withoutMpj(System.err));
        CallChild.serve(new MpjChild(args));
    }

    @Override
    public void load(Invocation call) throws InterruptedException {
        int size = call.workers();
        if (world == null || !world.isOpen() || world.ranks.size() != size || world.counting != counting) {
            if (world != null) {
                world.close();
            }
            world = new MpjWorld(size, classes, counting);
        }
        world.ranks.forEach(rank -> rank.hooks.reset(call.work()));
        methods = world.ranks.stream()
                .map(rank -> call.signature().find(rank.code, entry))
                .toList();
        loaded = call;
    }

    @Override
    public @Nullable Object run() throws InterruptedException {
        Invocation call = Objects.requireNonNull(loaded);
        Object[] ofRoot = call.arguments().toArray(),
                ofOthers = Arrays.copyOf(Arrays.copyOf(ofRoot, SIZES), ofRoot.length);
        @Nullable Object[] minima = new Object[methods.size()];
        world().run(
                        call.work(),
                        rank -> minima[rank.number] =
                                methods.get(rank.number).invokeWithArguments(rank.number == 0 ? ofRoot : ofOthers));
        return minima[0];
    }

    /** A message or a receive that is left over would meet the next product's. Only the message is a mistake. */
    @Override
    public void fetch() throws InterruptedException {
        world().run(
                        0,
                        rank -> rank.unreceived().ifPresent(message -> {
                            throw new Mishap(message, false);
                        }));
        if (calls(MpjApi::receives) > calls(MpjApi::sends)) {
            world().close();
        }
    }

    @Override
    public String answer(List<String> words) {
        counting = words.getFirst().equals(RubricItem.Sharing.COUNT);
        return switch (words.getFirst()) {
            case RubricItem.Sharing.SHARES -> shares();
            case RubricItem.Calls.TALLY -> tally(List.of(words.get(1).split(" ", -1)));
            default -> "";
        };
    }

    private String shares() {
        long[] work = world().ranks.stream()
                .mapToLong(rank -> rank.hooks.multiplications.sum())
                .toArray();
        return Arrays.stream(work).sum() + " " + Arrays.stream(work).max().orElse(0) + " The ranks did "
                + Arrays.toString(work) + " multiplications. Give each an equal band of rows.";
    }

    private String tally(List<String> names) {
        List<String> made = names.stream()
                .distinct()
                .filter(name -> calls(name::equals) > 0)
                .toList();
        List<RankHooks.Tally> tallies = world().ranks.stream()
                .flatMap(rank -> made.stream().map(rank.hooks.tallies::get))
                .filter(Objects::nonNull)
                .toList();
        long elements =
                tallies.stream().mapToLong(each -> each.elements().sum()).sum();
        long tags = tallies.stream()
                .flatMap(each -> each.tags().stream())
                .distinct()
                .count();
        return calls(made::contains) + " " + elements + " " + tags + " " + String.join(" and ", made);
    }

    private long calls(Predicate<String> named) {
        return world().ranks.stream().mapToLong(rank -> rank.hooks.calls(named)).sum();
    }

    private MpjWorld world() {
        return Objects.requireNonNull(world);
    }
}
