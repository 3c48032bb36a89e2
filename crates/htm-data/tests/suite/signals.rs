//! The built-in series and odours.

use htm_data::Odours;
use htm_data::signals::{Lorenz, sinusoid};

#[test]
fn the_sinusoid_has_two_decimals_and_a_period_of_100() {
    assert_eq!(
        [0, 1, 2, 10, 25, 60, 110].map(sinusoid),
        [-1.0, -1.0, -0.99, -0.81, 0.0, 0.81, -0.81]
    );
}

#[test]
fn lorenz_is_the_same_on_any_cpu() {
    // Chaos spreads a difference in any last bit over the whole number by then.
    assert_eq!(Lorenz::CLASSIC.points(1).nth(5000).unwrap()[0], -7.888465805968393);
}

#[test]
fn the_regimes_have_their_own_heights() {
    let (mut sums, points) = ([0.0; 2], Lorenz::CLASSIC.alternating(Lorenz::HEATED, 2000, 3));
    for (regime, [x, _, z]) in points.take(8000) {
        assert!(x.abs() < 35.0);
        sums[regime] += z / 4000.0;
    }
    assert!((sums[0] - 23.5).abs() < 1.0 && (sums[1] - 40.0).abs() < 1.5, "{sums:?}");
}

#[test]
fn coupling_flows_one_way() {
    let end = |coupling| Lorenz::CLASSIC.driving(Lorenz::CLASSIC, coupling, 1).nth(2000).unwrap();
    let ([driver, free], [same, locked]) = (end(0.0), end(20.0));
    assert_eq!(driver, same);
    assert!((driver[0] - locked[0]).abs() < 1e-3 && (driver[0] - free[0]).abs() > 0.1);
}

#[test]
fn odours_have_exactly_their_density_and_noise() {
    let odours = Odours::new(500, 20, 1);
    let (clean, noisy) = (odours.train(1, 0.0).unwrap(), odours.test(2, 0.1).unwrap());
    assert!(clean.images().all(|bits| bits.iter().filter(|&&bit| bit == 255).count() == 100));
    for (bits, &label) in noisy.images().zip(noisy.labels().unwrap()) {
        let pairs = bits.iter().zip(clean.image(label.into()));
        assert_eq!(pairs.filter(|(a, b)| a != b).count(), 50);
    }
    assert_ne!(noisy.image(0), noisy.image(20));
    assert_ne!(noisy.image(0), odours.train(1, 0.1).unwrap().image(0));
}
