//! Textures, passes and draws, as a user's own shader meets them.

use anyhow::Result;
use fragmath::pass::{Grid, Region, Shape, Stream, Texel, spans};
use fragmath::{Backend, Gpu, GpuOptions, Pass, PingPong, Template, Texture};

use crate::support::{self, gpu, gpu_with, message};

fn pass(gpu: &Gpu, text: &str) -> Result<Pass> {
    gpu.pass("test", &Template::new(text).finish()?)
}

const ADD_ONE: &str = "uniform sampler2DRect previous; out vec4 next;
    void main() { next = texture(previous, gl_FragCoord.xy) + 1.0; }";
const ONE: &str = "out float one; void main() { one = 1.0; }";

fn round_trip<T: Texel + PartialEq + std::fmt::Debug>(texel: impl Fn(usize) -> T) -> Result<()> {
    let texels: Vec<T> = (0..35).map(texel).collect();
    let texture = gpu().texture_from("numbers", [7, 5], &texels)?;
    assert_eq!(texture.read()?, texels);
    assert_eq!(
        texture.read_region(Region::new([2, 3], [4, 1]))?,
        texels[23..27]
    );
    Ok(())
}

#[test]
fn every_kind_of_texel_comes_back_unchanged() -> Result<()> {
    round_trip(|i| i as f32 * -1e30)?;
    round_trip(|i| [i as f32, f32::INFINITY])?;
    round_trip(|i| [i as f32, 0.1, -3.0, 1e-30])?;
    round_trip(|i| i32::MIN + i as i32)?;
    round_trip(|i| [u32::MAX - i as u32; 4])
}

#[test]
fn ping_pong_iterates_with_a_triangle_or_a_quad() -> Result<()> {
    for use_triangles in [true, false] {
        let gpu = gpu_with(|options| options.use_triangles = use_triangles);
        let add = pass(&gpu, ADD_ONE)?;
        let start = gpu.texture_from_fn("count", [67, 131], |x, y| [(x + 100 * y) as f32; 4])?;
        let expected: Vec<_> = start
            .read()?
            .iter()
            .map(|texel| [texel[0] + 5.0; 4])
            .collect();
        let mut count = PingPong::new(start)?;
        for _ in 0..5 {
            count.step(|previous, next| add.input("previous", previous).draw(next))?;
        }
        assert_eq!(count.current().read()?, expected);
    }
    Ok(())
}

#[test]
fn outputs_go_to_their_targets_in_order() -> Result<()> {
    let gpu = gpu();
    let both = pass(
        &gpu,
        "uniform vec2 scale; out vec2 place; out int tag;
        void main() { place = gl_FragCoord.xy * scale; tag = 16777217; }",
    )?;
    let mut places: Texture<[f32; 2]> = gpu.texture("places", [2, 1])?;
    let mut tags: Texture<i32> = gpu.texture("tags", [2, 1])?;
    both.uniform("scale", [2.0, 4.0])
        .draw(&mut (&mut places, &mut tags))?;
    assert_eq!(places.read()?, [[1.0, 2.0], [3.0, 2.0]]);
    assert_eq!(tags.read()?, [16_777_217; 2]);
    Ok(())
}

#[test]
fn a_scissored_draw_leaves_the_rest_alone() -> Result<()> {
    let gpu = gpu();
    let mut target = gpu.texture_from("target", [3, 3], &[7.0_f32; 9])?;
    let regions = [Region::new([1, 0], [2, 1]), Region::new([0, 2], [1, 1])];
    pass(&gpu, ONE)?.begin().within(regions).draw(&mut target)?;
    assert_eq!(
        target.read()?,
        [7.0, 1.0, 1.0, 7.0, 7.0, 7.0, 1.0, 7.0, 7.0]
    );
    Ok(())
}

#[test]
fn a_draw_of_some_items_covers_just_those() -> Result<()> {
    let gpu = gpu();
    let one = pass(&gpu, ONE)?;
    for items in [0..0, 0..12, 1..3, 2..7, 3..12, 4..8, 5..5] {
        let mut target: Texture<f32> = gpu.texture("target", [4, 3])?;
        one.begin().items(items.clone()).draw(&mut target)?;
        let expected: Vec<_> = (0..12)
            .map(|item| f32::from(items.contains(&item)))
            .collect();
        assert_eq!(target.read()?, expected);
    }
    Ok(())
}

#[test]
fn the_pair_triangle_covers_each_pair_once_and_no_diagonal() -> Result<()> {
    let gpu = gpu_with(|options| options.backend = Backend::Fragment);
    let one = pass(&gpu, ONE)?;
    for side in [1, 2, 3, 76, 301] {
        let mut target: Texture<f32> = gpu.texture("pairs", [side + 3, side + 2])?;
        let square = Region::new([3, 2], [side, side]);
        one.begin()
            .within([square])
            .shape(Shape::PairTriangle)
            .draw(&mut target)?;
        for (index, drawn) in target.read_region(square)?.into_iter().enumerate() {
            assert_eq!(
                drawn == 1.0,
                index % side < index / side,
                "texel {index} of {side}²"
            );
        }
    }
    Ok(())
}

#[test]
fn a_draw_cut_up_for_a_watchdog_covers_the_same_texels() -> Result<()> {
    let gpu = gpu_with(|options| options.max_draw_operations = Some(1000));
    let mut target: Texture<f32> = gpu.texture("target", [37, 101])?;
    pass(&gpu, ONE)?.begin().cost(10).draw(&mut target)?;
    assert_eq!(target.read()?, [1.0; 37 * 101]);
    Ok(())
}

#[test]
fn streams_address_every_length_exactly() -> Result<()> {
    let gpu = gpu_with(|options| options.max_texture_size = Some(64));
    let stream = Stream::for_length(4096, gpu.limits());
    let reverse = "STREAM\nuniform isampler2DRect items; uniform int last; out int item;
        void main() { item = gather(items, last - stream_index()).x; }";
    let source = Template::new(reverse)
        .replace("STREAM", stream.glsl()?)
        .finish()?;
    let reverse = gpu.pass("reverse", &source)?;
    for length in [0, 1, 63, 64, 65, 1009, 4096] {
        let items: Vec<i32> = (1 << 24..).take(length).collect();
        let forward = stream.upload(&gpu, "forward", &items)?;
        let mut backward: Texture<i32> = stream.zeros(&gpu, "backward", length)?;
        let draw = reverse
            .input("items", &forward)
            .uniform("last", length as i32 - 1);
        draw.first(length).draw(&mut backward)?;
        assert!(
            stream
                .read(&backward, length)?
                .iter()
                .eq(items.iter().rev())
        );
    }
    assert!(message(stream.zeros::<f32>(&gpu, "long", 4097)).contains("limit of 64"));
    Ok(())
}

#[test]
fn mistakes_in_a_draw_are_named() -> Result<()> {
    let gpu = gpu();
    let add = pass(&gpu, ADD_ONE)?;
    let floats: Texture = gpu.texture("floats", [4, 4])?;
    let integers: Texture<i32> = gpu.texture("integers", [4, 4])?;
    let foreign: Texture = support::gpu().texture("foreign", [4, 4])?;
    let mut target = floats.zeros_like()?;
    let outside = [Region::new([3, 0], [2, 1])];
    for (draw, cause) in [
        (
            add.begin(),
            "nothing was given for `uniform sampler2DRect previous`",
        ),
        (add.input("pervious", &floats), "no uniform `pervious`"),
        (add.input("previous", &integers), "needs isampler2DRect"),
        (add.uniform("previous", 1.0), "was given float(1.0)"),
        (add.input("previous", &foreign), "another `Gpu`"),
        (
            add.input("previous", &floats).within(outside),
            "lies outside",
        ),
    ] {
        let message = message(draw.draw(&mut target));
        assert!(message.contains(cause), "{message}");
    }
    let mut two = gpu.textures::<[f32; 4]>("two", [4, 4], 2)?;
    assert!(message(add.input("previous", &floats).draw(&mut two)).contains("2 targets"));
    Ok(())
}

#[test]
fn a_compile_error_marks_the_line_of_the_template() -> Result<()> {
    let text =
        "out vec4 sum;\nvoid main() {\n#for I in 3\nsum += float(I);\n#end\nsum = missing;\n}";
    let message = message(pass(&gpu(), text));
    assert!(message.contains("line 6:"), "{message}");
    assert!(message.contains(">    6 | sum = missing;"), "{message}");
    Ok(())
}

#[test]
fn sizes_past_the_limit_and_unknown_devices_are_refused() {
    let gpu = gpu_with(|options| options.max_texture_size = Some(64));
    assert!(message(gpu.texture::<f32>("wide", [65, 1])).contains("1 to 64 texels"));
    for name in ["99", "voodoo"] {
        let device = Some(name.to_owned());
        let message = message(Gpu::new(GpuOptions {
            device,
            ..support::options()
        }));
        assert!(
            message.contains(&format!("no working device is called `{name}`")),
            "{message}"
        );
    }
    let demanding = Gpu::new(GpuOptions {
        require_hardware: true,
        ..support::options()
    });
    assert_eq!(demanding.is_err(), gpu.device().software);
}

#[test]
fn timing_counts_the_passes_of_each_stage() -> Result<()> {
    let gpu = gpu();
    let source = Template::new(ONE).finish()?;
    let passes = ["fill left", "fill right", "finish"].map(|name| gpu.pass(name, &source).unwrap());
    let mut target: Texture<f32> = gpu.texture("target", [8, 8])?;
    let timing = gpu.time(3, || {
        passes
            .iter()
            .try_for_each(|pass| pass.begin().draw(&mut target))
    })?;
    let stages: Vec<_> = timing
        .stages
        .iter()
        .map(|s| (s.name.as_str(), s.passes))
        .collect();
    assert_eq!(stages, [("fill", 2), ("finish", 1)]);
    Ok(())
}

#[test]
fn contexts_live_on_many_threads_and_drop_in_any_order() {
    let work = |thread: usize| -> Result<()> {
        let mut gpus = vec![gpu(), gpu(), gpu()];
        let survivor = gpus[0].texture_from("survivor", [1, 1], &[thread as f32])?;
        while !gpus.is_empty() {
            drop(gpus.swap_remove(thread % gpus.len()));
            for gpu in &gpus {
                let mut target: Texture<f32> = gpu.texture("target", [1, 1])?;
                pass(gpu, ONE)?.begin().draw(&mut target)?;
                assert_eq!(target.read()?, [1.0]);
            }
        }
        assert_eq!(survivor.read()?, [thread as f32]);
        Ok(())
    };
    std::thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || work(thread).unwrap());
        }
    });
}

#[test]
fn grids_hold_every_tile_once_within_the_limit() {
    let limits = gpu_with(|options| options.max_texture_size = Some(64)).limits();
    for (tiles, size) in [(1, [3, 5]), (11, [3, 5]), (1009, [7, 2]), (9, [64, 30])] {
        let batches = Grid::batches(tiles, size, limits);
        assert!(
            batches
                .iter()
                .flat_map(|(span, _)| span.clone())
                .eq(0..tiles)
        );
        for (span, grid) in batches {
            assert!(grid.texture_size(size).iter().all(|&side| side <= 64));
            for index in 0..span.len() {
                let tile = grid.tile(index, size);
                assert_eq!(grid.locate([tile.x, tile.y], size), Some((index, [0, 0])));
            }
        }
    }
    assert_eq!(spans(0, 4).count(), 0);
}

#[test]
fn a_pass_may_have_as_many_outputs_as_the_limits_say() -> Result<()> {
    let gpu = gpu();
    let numbering = |count: usize| {
        let text = "#for T in COUNT\nout float number_T;\n#end\n\
            void main() {\n#for T in COUNT\nnumber_T = float(T);\n#end\n}";
        gpu.pass(
            "number",
            &Template::new(text).replace("COUNT", count).finish()?,
        )
    };
    let most = gpu.limits().outputs;
    assert!(most >= gpu.limits().render_targets);
    let mut targets = gpu.textures::<f32>("number", [3, 2], most)?;
    numbering(most)?.begin().draw(&mut targets)?;
    for (number, target) in targets.iter().enumerate() {
        assert_eq!(target.read()?, [number as f32; 6]);
    }
    assert!(message(numbering(most + 1)).contains(&format!("{} outputs", most + 1)));
    Ok(())
}
