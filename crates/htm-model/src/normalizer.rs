//! The fixed-point normalizer: class scores to beliefs that add up to about one.

/// Each positive score's share of their sum, rounded down, where `2^bits - 1` stands for one.
/// `None` if no score is positive.
pub fn normalize(scores: &[i64], bits: u32) -> Option<Vec<u16>> {
    let one = (1 << bits) - 1;
    let positive = scores.iter().map(|&score| score.max(0) as u128);
    let sum: u128 = positive.clone().sum();
    (sum > 0).then(|| positive.map(|score| (one * score / sum) as u16).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_round_down_and_ignore_negative_scores() {
        assert_eq!(normalize(&[1, -5, 3, 0], 16), Some(vec![16383, 0, 49151, 0]));
        assert_eq!(normalize(&[0, 1 << 33], 16), Some(vec![0, 65535]));
        assert_eq!(normalize(&[1, 1], 1), Some(vec![0, 0]));
        assert_eq!(normalize(&[0, -1], 16), None);
    }
}
