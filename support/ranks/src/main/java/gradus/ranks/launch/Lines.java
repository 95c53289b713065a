package gradus.ranks.launch;

import java.nio.channels.ByteChannel;

/** The two channels between the caller and a rank. Reports have their own, so that they never queue behind a matrix. */
record Lines(RankChannel data, RankChannel status) {

    static Lines over(ByteChannel data, ByteChannel status) {
        return new Lines(
                new RankChannel(data, RankChannel.DATA_BYTES), new RankChannel(status, RankChannel.STATUS_BYTES));
    }
}
