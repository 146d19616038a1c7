use drystone_geom::Aabb;

const FAN_OUT: usize = 8;

/// The union of many boxes, which costs log n to keep up when one changes.
pub(super) struct BoundsTree {
    /// The boxes, then the unions of their runs, and so on up to a single one.
    levels: Vec<Vec<Aabb>>,
}

fn union(boxes: &[Aabb]) -> Aabb {
    boxes.iter().fold(Aabb::EMPTY, |all, one| all.union(one))
}

impl BoundsTree {
    pub fn new(boxes: Vec<Aabb>) -> Self {
        let above = |level: &Vec<Aabb>| (level.len() > 1).then(|| level.chunks(FAN_OUT).map(union).collect());
        Self { levels: std::iter::successors(Some(boxes), above).collect() }
    }

    pub fn set(&mut self, index: usize, bounds: Aabb) {
        self.levels[0][index] = bounds;
    }

    /// Brings the unions up to date, given the rising indices that were set. It uses the list up.
    pub fn refresh(&mut self, changed: &mut Vec<u32>) {
        for level in 1..self.levels.len() {
            changed.iter_mut().for_each(|index| *index /= FAN_OUT as u32);
            changed.dedup();
            for &index in changed.iter() {
                let (below, start) = (&self.levels[level - 1], index as usize * FAN_OUT);
                self.levels[level][index as usize] = union(&below[start..below.len().min(start + FAN_OUT)]);
            }
        }
        changed.clear();
    }

    pub fn bounds(&self) -> Aabb {
        self.levels.last().map_or(Aabb::EMPTY, |top| union(top))
    }
}
