//! A network as an SVG picture, which stands alone as a file or inside an HTML page.

mod course;
mod layout;

use glam::{DVec2, dvec2};
use linkloom_plan::{Cable, Network, Topology};
use svg::node::element::{Group, Path, Rectangle, Text, Title};
use svg::{Document, Node};

use course::{Course, Curve, plot_courses};
pub use layout::place_nodes;

/// Of a node, in pixels.
const RADIUS: f64 = 14.0;
const MARGIN: f64 = 40.0;
const CAPTION_SIZE: f64 = 16.0;

/// A custom network's ports follow no rule, so they are shown, until they would bury the picture.
const MOST_CABLES_LABELLED: usize = 48;

/// For the dimensions of a grid, or a dragonfly's two levels. Okabe and Ito's, for any eyes.
const COLOURS: [&str; 5] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"];
const DEAD_COLOUR: &str = "#d00000";
const INK: &str = "#222";

/// How to show one cable. Both are plain text, and `None` leaves the usual.
#[derive(Clone, Debug, Default)]
pub struct CableStyle {
    pub colour: Option<String>,
    pub tooltip: Option<String>,
}

/// One `<svg>` element. `style` is asked about each cable, by its number.
pub fn draw(network: &Network, caption: &str, style: impl Fn(usize) -> CableStyle) -> String {
    let places: Vec<DVec2> = place_nodes(network);
    let courses: Vec<Course> = plot_courses(network, &places);
    let shows_ports: bool =
        network.topology == Topology::Custom && network.cables.len() <= MOST_CABLES_LABELLED;
    let mut picture: Document = canvas(&places, &courses, caption);
    let mut labels: Group = (Group::new().set("font-size", 10).set("fill", INK))
        .set("stroke", "white")
        .set("stroke-width", 3)
        .set("paint-order", "stroke");
    for (number, (cable, course)) in network.cables.iter().zip(&courses).enumerate() {
        picture.append(draw_cable(network, number, course, style(number)));
        match *course {
            Course::Stubs(stubs) => {
                for ([start, _, end], far_node) in stubs.into_iter().zip([cable.b.0, cable.a.0]) {
                    labels.append(label(far_node, end + (end - start).normalize() * 8.0));
                }
            }
            Course::Whole([a, control, b]) if shows_ports => {
                for (end, port) in [(a, cable.a.1), (b, cable.b.1)] {
                    labels.append(label(port, end.move_towards(control, 2.0 * RADIUS)));
                }
            }
            Course::Whole(_) => {}
        }
    }
    picture.append(labels);
    for (node, &place) in places.iter().enumerate() {
        picture.append(draw_node(node, node < network.hosts, place.round()));
    }
    picture.to_string() + "\n"
}

/// A white page that holds everything, with the caption at its top.
fn canvas(places: &[DVec2], courses: &[Course], caption: &str) -> Document {
    let curves = courses.iter().flat_map(Course::curves);
    let extremes =
        curves.flat_map(|&[start, control, end]| [control.midpoint(start.midpoint(end)), end]);
    let (low, high): (DVec2, DVec2) = (extremes.chain(places.iter().copied()))
        .fold((DVec2::MAX, DVec2::MIN), |(low, high), it| {
            (low.min(it), high.max(it))
        });
    let caption_width: f64 = 0.55 * CAPTION_SIZE * caption.chars().count() as f64;
    let content: DVec2 = (high - low).max(dvec2(caption_width, 0.0));
    let size: DVec2 = (content + dvec2(2.0, 3.0) * MARGIN).round();
    let corner: DVec2 = dvec2((low.x + high.x - size.x) / 2.0, low.y - 2.0 * MARGIN).round();
    let heading: Text = label(caption, corner + dvec2(size.x / 2.0, 0.7 * MARGIN));
    Document::new()
        .set("viewBox", (corner.x, corner.y, size.x, size.y))
        .set("font-family", "sans-serif")
        .set("font-size", 11)
        .set("text-anchor", "middle")
        .add(Title::new(caption))
        .add(rectangle(corner, size).set("fill", "white"))
        .add(heading.set("font-size", CAPTION_SIZE))
}

fn draw_cable(network: &Network, number: usize, course: &Course, style: CableStyle) -> Path {
    let cable: Cable = network.cables[number];
    let Cable { a, b } = cable;
    let (usual_colour, dashes, state): (&str, &str, &str) = if network.dead.contains(&number) {
        (DEAD_COLOUR, "4 4", " (dead)")
    } else {
        (COLOURS[kind(network, cable) % COLOURS.len()], "none", "")
    };
    let tooltip: String = style.tooltip.unwrap_or_else(|| {
        format!(
            "cable {number}{state}: node {} port {} to node {} port {}",
            a.0, a.1, b.0, b.1
        )
    });
    let data = course.curves().iter().map(|curve: &Curve| {
        let [start, control, end] = curve.map(|point| format!("{:.0} {:.0}", point.x, point.y));
        format!("M{start}Q{control} {end}")
    });
    Path::new()
        .set("d", data.collect::<String>())
        .set("fill", "none")
        .set("stroke", style.colour.as_deref().unwrap_or(usual_colour))
        .set("stroke-width", 2)
        .set("stroke-dasharray", dashes)
        .add(Title::new(tooltip))
}

/// A grid cable's dimension; in a dragonfly, 1 between groups.
fn kind(
    network: &Network,
    Cable {
        a: (a, _),
        b: (b, _),
    }: Cable,
) -> usize {
    if let Topology::Dragonfly(dragonfly) = &network.topology {
        return usize::from(a / dragonfly.group_size != b / dragonfly.group_size);
    }
    let strides = network
        .dimensions
        .iter()
        .scan(1, |stride: &mut usize, side| {
            *stride *= side;
            Some(*stride)
        });
    strides
        .take_while(|stride| a / stride != b / stride)
        .count()
}

/// A host is a circle, and a switch a grey square.
fn draw_node(node: usize, is_host: bool, centre: DVec2) -> Group {
    let outline: Rectangle = rectangle(centre - RADIUS, DVec2::splat(2.0 * RADIUS))
        .set("rx", if is_host { RADIUS } else { 0.0 })
        .set("fill", if is_host { "white" } else { "#ddd" })
        .set("stroke", INK);
    Group::new().add(outline).add(label(node, centre))
}

fn rectangle(corner: DVec2, size: DVec2) -> Rectangle {
    (Rectangle::new().set("x", corner.x).set("y", corner.y))
        .set("width", size.x)
        .set("height", size.y)
}

fn label(text: impl ToString, centre: DVec2) -> Text {
    const HALF_A_DIGIT: f64 = 4.0;
    Text::new(text.to_string())
        .set("x", centre.x.round())
        .set("y", centre.y.round() + HALF_A_DIGIT)
}

#[cfg(test)]
mod tests {
    use linkloom_plan::{Core, Design, Source};

    use super::*;

    fn network(keys: &str) -> Network {
        let text = format!("name = 'net'\ncore = 'node'\n[network]\n{keys}");
        let open = |_: &str| Err(std::io::ErrorKind::NotFound.into());
        match Design::read(&Source::new("net.toml", &text), &[], &open)
            .unwrap()
            .core
        {
            Core::Node { network, .. } => *network,
            _ => panic!("not a node"),
        }
    }

    #[test]
    fn no_two_nodes_touch() {
        let star: Vec<_> = (1..9).map(|leaf| [0, leaf]).collect();
        for keys in [
            "size = [4, 3, 1, 2, 3]",
            "size = 200",
            "topology = 'mesh'\nsize = 2",
            "topology = 'hypercube'\nsize = 256",
            "topology = 'full'",
            "topology = 'clos'\nsize = 35",
            "topology = 'dragonfly'\nsize = [4, 21]",
            &format!("cables = {star:?}"),
        ] {
            let network = network(keys);
            let places = place_nodes(&network);
            assert_eq!(places.len(), network.nodes);
            for (node, place) in places.iter().enumerate() {
                let is_clear = |other: &DVec2| other.distance(*place) > 2.0 * RADIUS;
                assert!(places[..node].iter().all(is_clear), "{keys}: {node}");
            }
            assert!(!draw(&network, "", |_| CableStyle::default()).contains("NaN"));
        }
    }

    #[test]
    fn styles_reach_their_cables_and_text_stays_text() {
        let picture = draw(&network("size = 3"), "<b>&", |number| CableStyle {
            colour: (number == 1).then(|| "red\"><i>".into()),
            tooltip: (number == 1).then(|| "</title><i>".into()),
        });
        assert!(
            !picture.contains("<b>") && !picture.contains("<i>"),
            "{picture}"
        );
        let cables: Vec<_> = picture.split("<path").skip(1).collect();
        assert!(cables[0].contains("cable 0: node 0 port 0 to node 1 port 1"));
        assert!(cables[1].contains("red") && cables[1].contains("&lt;/title&gt;"));
    }
}
