//! Keys, the pointer, and the pace of steps and frames.

use std::time::{Duration, Instant};

use anyhow::Result;
use fragmath::pass::{Event, Key as Pressed, Screen};

use super::{Key, SIDE, Scene};

const FRAME: Duration = Duration::from_millis(16);
/// Steps that fall further behind their pace than this are not made up for.
const MOST_DELAY: Duration = Duration::from_millis(250);

pub struct Window {
    screen: Screen,
    paused: bool,
    /// Single steps that have been asked for and not yet taken.
    steps_granted: usize,
    /// The pace is the scene's own, doubled this many times.
    doublings: i32,
    step_due: Instant,
    frame_due: Option<Instant>,
    /// Whether the picture on the screen is out of date.
    stale: bool,
    closed: bool,
    pointer: [f64; 2],
    dragging: bool,
}

impl Window {
    pub fn open(paused: bool) -> Result<Self> {
        Ok(Self {
            screen: Screen::open("fragmath", [SIDE as u32; 2])?,
            paused,
            steps_granted: 0,
            doublings: 0,
            step_due: Instant::now(),
            frame_due: None,
            stale: true,
            closed: false,
            pointer: [-1.0; 2],
            dragging: false,
        })
    }

    /// Whether it has yet to show a picture.
    pub fn is_new(&self) -> bool {
        self.frame_due.is_none()
    }

    /// Shows a step if there is time to, and waits for the next. Says whether the window is still open.
    pub fn step<S: Scene>(&mut self, scene: &mut S) -> Result<bool> {
        let now = Instant::now();
        let interval = Duration::from_secs_f64(self.pace::<S>().recip());
        self.step_due = self.step_due.max(now - MOST_DELAY) + interval;
        let is_behind = now >= self.step_due;
        if !self.paused && is_behind && self.frame_due.is_some_and(|due| now < due) {
            return Ok(true);
        }
        self.stale = true;
        self.poll_and_draw(scene, Duration::ZERO)?;
        while !self.closed && !scene.is_interrupted() {
            let remaining = self.step_due.saturating_duration_since(Instant::now());
            if self.paused && self.steps_granted == 0 {
                self.poll_and_draw(scene, 4 * FRAME)?;
                self.step_due = Instant::now();
            } else if self.paused || remaining.is_zero() {
                self.steps_granted = self.steps_granted.saturating_sub(1);
                break;
            } else {
                self.poll_and_draw(scene, remaining)?;
            }
        }
        Ok(!self.closed)
    }

    /// Shows `scene`, which takes no more steps, until the window is closed.
    pub fn linger(&mut self, scene: &mut impl Scene) -> Result<()> {
        (self.stale, self.paused) = (true, true);
        while !self.closed {
            self.poll_and_draw(scene, 4 * FRAME)?;
        }
        Ok(())
    }

    fn pace<S: Scene>(&self) -> f64 {
        S::STEPS_PER_SECOND * 2_f64.powi(self.doublings)
    }

    /// Waits up to `timeout` for events, handles them, and redraws whatever is out of date.
    fn poll_and_draw<S: Scene>(&mut self, scene: &mut S, timeout: Duration) -> Result<()> {
        let before = self.pointer;
        let mut dragged_from = self.dragging.then_some(before);
        for event in self.screen.events(timeout)? {
            let was_dragging = self.dragging;
            self.handle(scene, event);
            if self.dragging && !was_dragging {
                dragged_from = Some(self.pointer);
            }
        }
        if let Some(from) = dragged_from.filter(|&from| from != self.pointer) {
            scene.drag(self.pointer, [0, 1].map(|i| self.pointer[i] - from[i]))?;
            self.stale = true;
        }
        if self.closed || !(self.stale || self.pointer != before) {
            return Ok(());
        }
        if std::mem::take(&mut self.stale) {
            let start = Instant::now();
            let picture = scene.picture()?;
            self.screen.show(picture.size, &picture.pixels)?;
            // Pictures get at most half of the time.
            self.frame_due = Some(start + FRAME.max(2 * start.elapsed()));
        }
        let state = match self.paused {
            true => "paused".to_owned(),
            false => format!("up to {} a second", self.pace::<S>()),
        };
        let caption = scene.caption(self.pointer);
        let title = format!("fragmath: {caption} ({state})");
        self.screen.set_title(&title);
        Ok(())
    }

    fn handle(&mut self, scene: &mut impl Scene, event: Event) {
        match event {
            Event::Closed => self.closed = true,
            Event::Exposed => self.stale = true,
            Event::Pointer(place) => self.pointer = place,
            Event::Button { down } => self.dragging = down,
            Event::Key { key, repeat } => self.press(scene, key, repeat),
            _ => {}
        }
    }

    fn press(&mut self, scene: &mut impl Scene, key: Pressed, repeat: bool) {
        match key {
            Pressed::Escape | Pressed::Character('q') => self.closed = true,
            Pressed::Character(' ') => (self.paused, self.steps_granted) = (!self.paused, 0),
            Pressed::Right => {
                // A key that is held down must not queue more steps than can be shown.
                let is_wanted = self.paused && !(repeat && self.steps_granted > 0);
                self.steps_granted += usize::from(is_wanted);
                self.paused = true;
            }
            Pressed::Character('+' | '=') => self.doublings = (self.doublings + 1).min(12),
            Pressed::Character('-') => self.doublings = (self.doublings - 1).max(-8),
            Pressed::Character('\t') => scene.press(Key::Tab),
            Pressed::Up => scene.press(Key::Up),
            Pressed::Down => scene.press(Key::Down),
            _ => return,
        }
        self.stale = true;
    }
}
