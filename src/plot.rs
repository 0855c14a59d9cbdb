//! Line plots, drawn as SVG.

use anyhow::Result;
use plotters::coord::combinators::WithKeyPoints;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

const SIZE: (u32, u32) = (640, 400);
const FONT: &str = "sans-serif";

/// Okabe and Ito's colours, which stay apart under colour blindness.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// A curve with no more points than this has a dot on each.
const MOST_DOTS: usize = 40;

const LEGEND_ROW: u32 = 20;

pub enum Figure {
    Plot(Plot),
    /// SVG in which any user's text is already escaped.
    Picture {
        title: &'static str,
        svg: String,
    },
}

impl Figure {
    pub fn title(&self) -> &str {
        match self {
            Figure::Plot(plot) => &plot.title,
            Figure::Picture { title, .. } => title,
        }
    }

    pub fn svg(&self) -> Result<String> {
        match self {
            Figure::Plot(plot) => plot.svg(),
            Figure::Picture { svg, .. } => Ok(svg.clone()),
        }
    }
}

#[derive(Clone)]
enum Scale {
    Linear,
    /// Leaves out points that are not above zero.
    Log,
    /// A name at each whole number from 0.
    Named(Vec<String>),
}

#[derive(Clone)]
pub struct Axis {
    label: String,
    scale: Scale,
}

impl Axis {
    pub fn linear(label: &str) -> Self {
        Self::new(label, Scale::Linear)
    }

    pub fn log(label: &str) -> Self {
        Self::new(label, Scale::Log)
    }

    pub fn named(label: &str, names: Vec<String>) -> Self {
        Self::new(label, Scale::Named(names))
    }

    fn new(label: &str, scale: Scale) -> Self {
        let label: String = label.to_owned();
        Self { label, scale }
    }

    /// Where a value lies along the axis.
    fn place(&self, value: f64) -> Option<f64> {
        let is_log: bool = matches!(self.scale, Scale::Log);
        Some(if is_log { value.log10() } else { value }).filter(|place| place.is_finite())
    }

    fn span(&self, places: impl Iterator<Item = f64> + Clone) -> Span {
        let least: f64 = places.clone().reduce(f64::min).unwrap_or(0.0);
        let most: f64 = places.reduce(f64::max).unwrap_or(1.0);
        let (start, end, ticks): (f64, f64, Vec<f64>) = match &self.scale {
            Scale::Linear => {
                let end: f64 = if most > 0.0 { most * 1.04 } else { 1.0 };
                (0.0, end, RangedCoordf64::from(0.0..end).key_points(8))
            }
            Scale::Log => {
                let (start, end) = (least - 0.2, most + 0.2);
                let steps: &[f64] = if end - start > 3.0 {
                    &[1.0]
                } else {
                    &[1.0, 2.0, 5.0]
                };
                let decades = start.floor() as i32..=end.ceil() as i32;
                let ticks = decades.flat_map(|decade| {
                    steps
                        .iter()
                        .map(move |step| f64::from(decade) + step.log10())
                });
                (
                    start,
                    end,
                    ticks.filter(|tick| (start..end).contains(tick)).collect(),
                )
            }
            Scale::Named(names) => {
                let shown = (0..names.len()).step_by(names.len().div_ceil(12).max(1));
                (
                    -0.5,
                    names.len() as f64 - 0.5,
                    shown.map(|index| index as f64).collect(),
                )
            }
        };
        Span((start..end).with_key_points(ticks))
    }

    fn tick_label(&self, place: f64) -> String {
        match &self.scale {
            Scale::Linear => short(place),
            Scale::Log => short(10_f64.powf(place)),
            Scale::Named(names) => names[place as usize].clone(),
        }
    }
}

/// A range with chosen ticks. plotters' own lacks the formatting that its axes ask for.
struct Span(WithKeyPoints<RangedCoordf64>);

impl Ranged for Span {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        self.0.map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.0.key_points(hint)
    }

    fn range(&self) -> std::ops::Range<f64> {
        self.0.range()
    }
}

/// A number to four significant digits, with an exponent only where it saves space.
pub fn short(number: f64) -> String {
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    match rounded.abs() {
        0.0 | 1e-3..1e6 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    curves: Vec<(String, Vec<(f64, f64)>)>,
}

impl Plot {
    pub fn new(title: &str, x: Axis, y: Axis) -> Self {
        Self {
            title: title.to_owned(),
            x,
            y,
            curves: Vec::new(),
        }
    }

    /// Adds a curve. One with no name stays out of the legend.
    pub fn with(mut self, name: &str, points: Vec<(f64, f64)>) -> Self {
        let place = |(x, y)| self.x.place(x).zip(self.y.place(y));
        let places: Vec<(f64, f64)> = points.into_iter().filter_map(place).collect();
        self.curves.push((name.to_owned(), places));
        self
    }

    fn svg(&self) -> Result<String> {
        let mut svg: String = String::new();
        self.draw(&mut svg)?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<()> {
        let named: usize = self
            .curves
            .iter()
            .filter(|(name, _)| !name.is_empty())
            .count();
        let size: (u32, u32) = (SIZE.0, SIZE.1 + LEGEND_ROW * named as u32);
        let canvas = SVGBackend::with_string(svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        // The legend goes below, where it hides no curve.
        let (above, legend) = canvas.split_vertically(SIZE.1);
        let places = self.curves.iter().flat_map(|(_, places)| places);
        let mut chart = ChartBuilder::on(&above)
            .margin(16)
            .margin_right(32)
            .x_label_area_size(48)
            .y_label_area_size(72)
            .build_cartesian_2d(
                self.x.span(places.clone().map(|&(x, _)| x)),
                self.y.span(places.map(|&(_, y)| y)),
            )?;
        chart
            .configure_mesh()
            .bold_line_style(BLACK.mix(0.1))
            .label_style((FONT, 16))
            .x_desc(&self.x.label)
            .y_desc(&self.y.label)
            .x_label_formatter(&|&place| self.x.tick_label(place))
            .y_label_formatter(&|&place| self.y.tick_label(place))
            .draw()?;
        for (index, (name, places)) in self.curves.iter().enumerate() {
            let colour: RGBColor = COLOURS[index % COLOURS.len()];
            if !matches!(self.x.scale, Scale::Named(_)) {
                chart.draw_series(LineSeries::new(
                    places.iter().copied(),
                    colour.stroke_width(2),
                ))?;
            }
            if places.len() <= MOST_DOTS || matches!(self.x.scale, Scale::Named(_)) {
                let dots = places
                    .iter()
                    .map(|&place| Circle::new(place, 4, colour.filled()));
                chart.draw_series(dots)?;
            }
            if !name.is_empty() {
                let top: i32 = (LEGEND_ROW * index as u32) as i32;
                legend.draw(&Rectangle::new(
                    [(88, top + 4), (108, top + 8)],
                    colour.filled(),
                ))?;
                legend.draw(&Text::new(name.as_str(), (116, top), (FONT, 16)))?;
            }
        }
        Ok(canvas.present()?)
    }
}
