use breakaway::{Aabb, Definition, Unit};
use breakaway_content::layout::{self, Fence, LayoutError, Polyline};
use glam::Vec3;

const POST: u32 = 0;
const PANEL: u32 = 1;

/// The panel's pivot is off its middle, as artists' often are.
fn definitions() -> [Definition; 2] {
    [
        Definition::plain_box("post", [0.1, 1.2, 0.1]),
        Definition::new("panel", Aabb::new([-0.5, 0.0, -0.05], [2.5, 1.0, 0.05])),
    ]
}

fn fenced(line: &Polyline, spacing: f32) -> Vec<Unit> {
    let (mut units, fence) = (Vec::new(), Fence::new(PANEL, spacing).with_post(POST));
    let added = layout::fence(&mut units, &definitions(), &fence, line).unwrap();
    assert_eq!(added, 0..units.len() as u32);
    assert_eq!(fence.unit_count(line), Ok(added.end));
    units
}

fn along_x(xs: &[f32]) -> Polyline {
    Polyline::open(xs.iter().map(|&x| [x, 0.0, 0.0]))
}

#[test]
fn every_panel_reaches_between_the_two_upright_posts_that_link_to_it() {
    for seed in 0..64 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (corners, closed, spacing) =
            (random.usize(3..7), random.bool(), 0.5 + 8.5 * random.f32());
        let points: Vec<[f32; 3]> = (0..corners)
            .map(|_| [20.0, 3.0, 20.0].map(|reach| reach * (2.0 * random.f32() - 1.0)))
            .collect();
        let line =
            if closed { Polyline::closed(points.clone()) } else { Polyline::open(points.clone()) };
        let units = fenced(&line, spacing);
        let posts = || units.iter().filter(|unit| unit.definition == POST);
        let is_at = |post: &Unit, at: [f32; 3]| {
            Vec3::from(post.placement.position).distance(at.into()) < 1e-3
        };
        assert!(points.iter().all(|&corner| posts().any(|post| is_at(post, corner))));
        assert!(
            posts()
                .all(|post| post.placement.rotation[0] == 0.0 && post.placement.rotation[2] == 0.0)
        );
        assert_eq!(posts().count() * 2, units.len() + usize::from(!closed));
        for (index, panel) in units.iter().enumerate().filter(|(_, unit)| unit.definition == PANEL)
        {
            let ends = [-0.5, 2.5].map(|x| panel.placement.transform_point([x, 0.0, 0.0]));
            let holders: Vec<_> =
                posts().filter(|post| post.linked_units.contains(&(index as u32))).collect();
            assert_eq!(holders.len(), 2);
            assert!(ends.iter().all(|&end| holders.iter().any(|post| is_at(post, end))));
            assert!(Vec3::from(ends[0]).distance(ends[1].into()) <= spacing + 1e-3);
            assert!(panel.placement.transform_point([-0.5, 1.0, 0.0])[1] >= ends[0][1]);
            assert!(panel.linked_units.is_empty());
        }
    }
}

#[test]
fn rounding_adds_no_gap_and_a_short_gap_gets_one_squeezed_panel() {
    assert_eq!(fenced(&along_x(&[800.1, 807.3]), 2.4).len(), 7);
    let short = fenced(&along_x(&[0.3, 0.0]), 2.4);
    assert_eq!(short.len(), 3);
    assert!((short[1].placement.scale[0] - 0.1).abs() < 1e-6);
}

#[test]
fn repeated_points_change_nothing() {
    assert_eq!(
        fenced(&along_x(&[0.0, 0.0, 5.0, 5.0, 9.0]), 2.0),
        fenced(&along_x(&[0.0, 5.0, 9.0]), 2.0)
    );
    let [a, b, c] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 0.0, 3.0]];
    let triangle = fenced(&Polyline::closed([a, b, c]), 2.0);
    assert_eq!(fenced(&Polyline::closed([a, b, c, a]), 2.0), triangle);
    assert_eq!(fenced(&Polyline::open([a, b, c, a]), 2.0), triangle);
    assert_eq!(fenced(&Polyline::closed([a, b]), 2.0).len(), 5);
    assert_eq!(fenced(&Polyline::closed([a, a]), 2.0).len(), 1);
    assert_eq!(fenced(&along_x(&[]), 2.0).len(), 0);
}

#[test]
fn a_step_straight_up_gets_posts_and_no_panel() {
    let step = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 5.0, 0.0], [4.0, 5.0, 0.0]];
    let units = fenced(&Polyline::open(step), 2.0);
    let links: Vec<_> = units.iter().map(|unit| unit.linked_units.as_slice()).collect();
    assert_eq!(links, [&[1][..], &[], &[1], &[4], &[], &[4]]);
}

#[test]
fn links_count_from_the_units_already_there() {
    let mut units = Vec::new();
    layout::points(&mut units, POST, [[9.0, 0.0, 9.0]]).unwrap();
    let fence = Fence::new(PANEL, 2.0).with_post(POST);
    assert_eq!(layout::fence(&mut units, &definitions(), &fence, &along_x(&[0.0, 2.0])), Ok(1..4));
    assert_eq!(units[3].linked_units, [2]);
}

#[test]
fn a_row_steps_evenly_round_corners_and_faces_along_the_line() {
    let mut units = Vec::new();
    let line = Polyline::open([[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 0.0, 3.0]]);
    layout::row(&mut units, POST, &line, 2.5).unwrap();
    let expected = [[1.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 0.0, 2.0], [3.0, 0.0, 4.0]];
    assert_eq!(units.len(), expected.len());
    for (unit, ahead) in units.iter().zip(expected) {
        let found = unit.placement.transform_point([1.0, 0.0, 0.0]);
        assert!(Vec3::from(found).distance(ahead.into()) < 1e-5, "{found:?}");
    }
}

#[test]
fn bad_input_is_an_error_that_adds_nothing() {
    let mut units = Vec::new();
    let mut lay =
        |fence, xs: &[f32]| layout::fence(&mut units, &definitions(), &fence, &along_x(xs));
    assert_eq!(lay(Fence::new(PANEL, 2.0), &[0.0, f32::NAN]), Err(LayoutError::BadPoint(1)));
    assert_eq!(lay(Fence::new(PANEL, 0.0), &[0.0, 1.0]), Err(LayoutError::BadSpacing(0.0)));
    assert_eq!(lay(Fence::new(7, 2.0), &[0.0, 1.0]), Err(LayoutError::UnknownDefinition(7)));
    assert!(matches!(lay(Fence::new(PANEL, 1e-30), &[0.0, 1e6]), Err(LayoutError::LineTooLong(_))));
    assert!(units.is_empty());
}
