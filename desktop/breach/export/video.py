"""MP4, WebM and GIF, through FFmpeg's libraries."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

import av
import av.filter
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from breach.errors import BreachError
from breach.export.job import Format, Job
from breach.render.offscreen import Pixels

# Each picture, with the number of frames that it lasts.
Runs = Iterable[tuple[Pixels, int]]

BT709 = 1
# For flat, mostly still pictures a fixed quantiser is quicker than x264's rate control, and no larger.
ENCODERS = {
    Format.MP4: (
        "libx264",
        {"preset": "superfast", "qp": "21", "bf": "0", "x264-params": "weightp=0:scenecut=0"},
    ),
    Format.WEBM: (
        "libvpx-vp9",
        {"deadline": "realtime", "cpu-used": "7", "crf": "22", "b": "0", "row-mt": "1"},
    ),
    Format.GIF: ("gif", {}),
}


def require_encoder(kind: Format) -> None:
    name = ENCODERS[kind][0]
    try:
        av.Codec(name, "w")
    except ValueError:
        raise BreachError(
            f"The {name} encoder is missing. Fix it with: pip install --force-reinstall --only-binary av av"
        ) from None


def write_video(path: Path, job: Job, runs: Runs) -> None:
    """yuv420p in tagged BT.709, with the index first: what players and slide programs expect."""
    codec, options = ENCODERS[job.format]
    layout = {"movflags": "+faststart"} if job.format is Format.MP4 else {}
    with av.open(str(path), "w", format=job.format.value[1:], options=layout) as container:
        stream = container.add_stream(codec, job.fps, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = job.size
        stream.pix_fmt = "yuv420p"
        context = stream.codec_context
        context.colorspace = context.color_primaries = context.color_trc = BT709
        context.color_range, context.thread_type = ColorRange.MPEG, "FRAME"
        converter, written = VideoReformatter(), 0
        for pixels, count in runs:
            picture = converter.reformat(
                _wrapped(pixels),
                format="yuv420p",
                interpolation="AREA",
                threads=1,
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            for _ in range(count):
                picture.pts, picture.time_base = written, Fraction(1, job.fps)
                container.mux(stream.encode(picture))
                written += 1
        container.mux(stream.encode())


def write_gif(path: Path, job: Job, runs: Runs, samples: Sequence[Pixels]) -> None:
    """A looping GIF, with one palette drawn from `samples`. A held picture is stored once."""
    hundredths = Fraction(1, 100)
    graph = av.filter.Graph()
    pictures = graph.add_buffer(None, *job.size, av.VideoFormat("rgba"), time_base=hundredths)
    palettes = graph.add_buffer(None, 16, 16, av.VideoFormat("bgra"), time_base=hundredths)
    use, sink = graph.add("paletteuse", "dither=none:diff_mode=rectangle"), graph.add("buffersink")
    pictures.link_to(use, 0, 0)
    palettes.link_to(use, 0, 1)
    use.link_to(sink)
    graph.configure()
    palettes.push(_palette(samples, job.size))
    palettes.push(None)

    with av.open(str(path), "w", format="gif", options={"loop": "0"}) as container:
        stream = container.add_stream("gif", 100)
        stream.width, stream.height = job.size
        stream.pix_fmt = "pal8"
        written = 0
        for pixels, count in runs:
            picture = _wrapped(pixels)
            picture.pts, picture.time_base = round(100 * written / job.fps), hundredths
            written += count
            pictures.push(picture)
            for packet in stream.encode(graph.vpull()):
                packet.duration = round(100 * written / job.fps) - picture.pts
                container.mux(packet)
        container.mux(stream.encode())


def _palette(samples: Sequence[Pixels], size: tuple[int, int]) -> av.VideoFrame:
    graph = av.filter.Graph()
    source = graph.add_buffer(None, *size, av.VideoFormat("rgba"), time_base=Fraction(1, 100))
    graph.link_nodes(source, graph.add("palettegen"), graph.add("buffersink")).configure()
    for pixels in samples:
        graph.vpush(_wrapped(pixels))
    graph.vpush(None)
    palette = graph.vpull()
    palette.pts = 0
    return palette


def _wrapped(pixels: Pixels) -> av.VideoFrame:
    return av.VideoFrame.from_numpy_buffer(pixels, format="rgba")
