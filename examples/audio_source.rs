//! An audio source. The mod hands a callback to the static method `AudioClip.Create`. Unity's audio
//! thread then calls it whenever it needs samples, and it fills the array.
//!
//! An audio thread must not wait, so the callback takes no lock and allocates nothing.

#![forbid(unsafe_code)]

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/audio_source.rs"));
}

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use delegates::{AudioClip, PcmReader};
use il2cpp_delegates::{Array, Result, SafePtr};
use il2cpp_delegates_host as host;

// The mod.

const SAMPLE_RATE: usize = 48_000;
/// How many samples are computed on the stack, and then copied to the game at once.
const BLOCK: usize = 256;

/// Returns one sample of a sawtooth wave.
fn sample(pitch: usize, position: usize) -> f32 {
    (position * pitch % SAMPLE_RATE) as f32 / SAMPLE_RATE as f32 * 2.0 - 1.0
}

/// Makes a clip that plays a tone of `pitch` hertz.
fn tone(pitch: usize) -> Result<SafePtr<AudioClip>> {
    let played = AtomicUsize::new(0);
    let reader = PcmReader::new(move |data| -> Result<()> {
        let Some(data) = data else { return Ok(()) };
        let first = played.fetch_add(data.len(), Relaxed);
        for start in (0..data.len()).step_by(BLOCK) {
            let block: [f32; BLOCK] = std::array::from_fn(|at| sample(pitch, first + start + at));
            data.write(start, &block[..BLOCK.min(data.len() - start)])?;
        }
        Ok(())
    })?;
    // From here on the clip keeps the delegate alive, and with it the closure.
    let rate = SAMPLE_RATE as i32;
    AudioClip::create("tone", rate, 1, rate, true, &reader)
}

// The game.

/// Asks the clip for buffers of these lengths, as the audio thread does, and returns all the samples.
fn play(clip: &SafePtr<AudioClip>, lengths: &[usize]) -> Result<Vec<f32>> {
    let reader = host::event::<PcmReader>(clip, "m_PCMReaderCallback");
    let mut samples = Vec::new();
    for (index, &length) in lengths.iter().enumerate() {
        let buffer = Array::<f32>::new(length)?;
        let calling = allocation_counter::measure(|| reader.invoke(buffer.get()).unwrap());
        // The library allocates its tables at first use.
        assert!(index == 0 || calling.count_total == 0, "a call allocated");
        samples.extend(buffer.get().unwrap().to_vec());
    }
    Ok(samples)
}

fn main() -> Result<()> {
    host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/audio_source.toml"));
    host::method(AudioClip::CREATE).does(|_, _, _, _, _, reader| -> Result<_> {
        let clip = host::new_object::<AudioClip>();
        let reader = PcmReader::from(reader.expect("the mod passes a callback"));
        clip.pcm_reader_callback().add(&reader)?.detach();
        Ok(clip)
    });

    let clip = tone(440)?;
    host::collect();
    let audio_thread = thread::spawn(move || play(&clip, &[4096, 1000, 0, 1]));
    let samples = audio_thread.join().unwrap()?;

    println!("played {} samples, from {:?}", samples.len(), &samples[..3]);
    assert!(samples.into_iter().eq((0..5097).map(|at| sample(440, at))));
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
