//! The one chooser of victims.

#[derive(Clone, Copy)]
pub(super) enum Fate {
    Ends,
    Stays,
}

/// Takes `candidates`, which come with the least loss first, until they are enough. It then spares
/// each that is not needed after all, the greatest loss first. Nothing if all would not do.
///
/// `suppose` changes one candidate's fate, and tells whether those that now end are enough.
pub(super) fn fewest<T: Copy>(
    candidates: impl IntoIterator<Item = T>,
    mut suppose: impl FnMut(T, Fate) -> bool,
) -> Option<Vec<T>> {
    let mut chosen = Vec::new();
    candidates.into_iter().inspect(|&it| chosen.push(it)).find(|&it| suppose(it, Fate::Ends))?;
    chosen.reverse();
    chosen.retain(|&it| {
        let is_needed = !suppose(it, Fate::Stays);
        if is_needed {
            suppose(it, Fate::Ends);
        }
        is_needed
    });
    chosen.reverse();
    Some(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fewest_for(needed: i32, sizes: [i32; 4]) -> Option<Vec<i32>> {
        let mut freed = 0;
        fewest(sizes, |size, fate| {
            freed += if let Fate::Ends = fate { size } else { -size };
            freed >= needed
        })
    }

    #[test]
    fn a_cheap_victim_is_spared_when_a_later_one_makes_it_needless() {
        assert_eq!(fewest_for(5, [1, 2, 4, 8]), Some(vec![1, 4]));
        assert_eq!(fewest_for(16, [1, 2, 4, 8]), None);
    }
}
