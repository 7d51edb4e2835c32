//! Events in any order and with any values, as a faulty caller or application might
//! send them. The engine takes or refuses each one, and its books stay sound.

mod common;

use common::{for_each_seed, one_in, pick};
use fastrand::Rng;
use frugal_scheduler::config::{Facts, ResourceType, Setting};
use frugal_scheduler::{
    AppId, AskKey, Config, ContainerId, Decision, Engine, Event, Millis, NodeId, Outcome, Owner,
    PartitionId, Place, Resources, Submission, Survey,
};

const EVENTS_PER_SEED: usize = 600;
const TAGS: [&str; 7] = [
    "frugal.deadline=9s",
    "",
    "",
    "frugal.gang=1",
    "frugal.gang=3",
    "frugal.weight=9",
    "frugal.x=",
];

#[test]
fn any_event_is_taken_or_refused_and_the_books_stay_sound() {
    for_each_seed(200, |rng| {
        let mut engine = Engine::new(config(rng));
        let mut source = Source { rng, granted: 0 };
        let mut now = Millis(0);
        for _ in 0..EVENTS_PER_SEED {
            now = source.later(now);
            let (event, before) = (source.event(), books(&engine));
            if engine.handle(now, event.clone()).is_err() {
                assert_eq!(books(&engine), before, "a refused {event:?} left a mark");
            }
            if !one_in(source.rng, 3) {
                source.granted += schedule(&mut engine, now);
                let app = source.app();
                let explains_wait = engine.explain(app).is_some_and(|it| it.contains(" waits: "));
                assert_eq!(engine.wait(app).is_some(), explains_wait);
            }
            assert_eq!(engine.report(Survey::audit()).problems, [""; 0], "after {event:?}");

            let (app, node) = (source.app(), source.node());
            assert!(engine.headroom(app).0.iter().all(|&amount| amount >= 0));
            let mut speeds =
                engine.speed(node).into_iter().flat_map(|it| [it.one_task, it.capacity]);
            assert!(speeds.all(|it| it.is_finite() && it > 0.0), "after {event:?}");
        }
    });
}

/// Returns the number of grants, none of which may overcommit its node.
fn schedule(engine: &mut Engine, now: Millis) -> i64 {
    let mut decisions = Vec::new();
    engine.schedule(now, &mut decisions);
    let books = engine.report(Survey::audit()).books;
    let mut grants = 0;
    for decision in decisions {
        let Decision::Grant(grant) = decision else {
            continue;
        };
        let node = books.nodes.iter().find(|it| it.node == grant.node).unwrap();
        let mut containers = books.containers.iter();
        let charge = containers.find(|it| it.container == grant.container).unwrap().charge;
        let free_before = node.capacity - node.used + charge;
        assert!(charge.fits_in(free_before), "{grant:?} overcommits its node");
        grants += 1;
    }
    grants
}

fn books(engine: &Engine) -> String {
    format!("{:?}", engine.report(Survey::audit()).books)
}

fn config(rng: &mut Rng) -> Config {
    let calculator = pick(rng, &["Default", "Dominant"]);
    let calculator = format!("org.apache.hadoop.yarn.util.resource.{calculator}ResourceCalculator");
    let settings = [
        ("root.queues", "a,b"),
        ("root.a.capacity", pick(rng, &["0w", "1w"])),
        ("root.b.capacity", "3w"),
        ("root.a.maximum-capacity", pick(rng, &["0", "50", "100"])),
        ("user-limit-factor", pick(rng, &["-1", "0", "1", "1e30"])),
        ("minimum-user-limit-percent", pick(rng, &["0", "30", "100"])),
        ("maximum-am-resource-percent", pick(rng, &["0", "0.1", "1"])),
        ("resource-calculator", &calculator),
    ];
    let mut facts = Facts::default();
    facts.settings.extend(settings.map(|(key, value)| Setting {
        key: format!("yarn.scheduler.capacity.{key}"),
        value: value.to_owned(),
        source: "the test".to_owned(),
        is_final: false,
    }));
    facts.resource_types.push(ResourceType {
        name: "gpu".to_owned(),
        minimum: 0,
        maximum: i64::MAX,
    });
    Config::read(&facts).unwrap().0
}

/// Draws ids from small sets, so that most events name something that exists.
struct Source<'a> {
    rng: &'a mut Rng,
    granted: i64,
}

impl Source<'_> {
    fn later(&mut self, now: Millis) -> Millis {
        match self.rng.u32(..200) {
            0 => now - Millis(5000),
            1 => now + Millis(pick(self.rng, &[60_000, 1 << 40])),
            _ => now + Millis(pick(self.rng, &[0, 0, 10, 400])),
        }
    }

    fn event(&mut self) -> Event {
        match self.rng.u32(..4) {
            0 => self.node_event(),
            1 => self.app_event(),
            2 => self.ask_event(),
            _ => self.container_event(),
        }
    }

    fn node_event(&mut self) -> Event {
        let (node, partition) = (self.node(), self.partition());
        match self.rng.u32(..20) {
            0 => Event::PartitionDeclared {
                partition,
                name: "label".to_owned(),
                exclusive: self.rng.bool(),
            },
            1..=4 => Event::NodeAdded {
                node,
                name: "node".to_owned(),
                host: self.place(),
                rack: self.place(),
                partition,
                capacity: self.size(8),
            },
            5 => Event::NodeChanged { node, partition, capacity: self.size(8) },
            6 => Event::NodeRemoved { node },
            7 => Event::Recovery { recovering: one_in(self.rng, 5) },
            _ => {
                let odd = [0.0, 1.5, 4.0, -1.0, f32::NAN, f32::INFINITY, f32::MIN_POSITIVE];
                Event::NodeHeartbeat {
                    node,
                    draining: one_in(self.rng, 10),
                    busy_vcores: self.rng.bool().then(|| pick(self.rng, &odd)),
                }
            }
        }
    }

    fn app_event(&mut self) -> Event {
        let (app, priority) = (self.app(), pick(self.rng, &[0, 0, 1, i32::MIN, i32::MAX]));
        match self.rng.u32(..16) {
            0..=4 => Event::AppAdded {
                app,
                submission: Box::new(Submission {
                    queue: pick(self.rng, &["a", "b", "root.b", "root", ""]).to_owned(),
                    user: pick(self.rng, &["one", "two", ""]).to_owned(),
                    application_type: pick(self.rng, &["MAPREDUCE", "YARN", "SPARK"]).to_owned(),
                    tags: vec![pick(self.rng, &TAGS).to_owned()],
                    ..Submission::default()
                }),
                priority,
                recovered: self.rng.bool(),
            },
            5 => Event::AppPrioritised { app, priority },
            6 => Event::AttemptEnded { app },
            7 => Event::AppRemoved { app },
            _ => Event::AppHeartbeat { app },
        }
    }

    fn ask_event(&mut self) -> Event {
        let (app, key) = (self.app(), self.key());
        let count = pick(self.rng, &[0, 1, 1, 3, 10, u32::MAX]);
        let relax_locality = !one_in(self.rng, 5);
        match self.rng.u32(..10) {
            0 => Event::Blacklisted {
                app,
                places: (0..self.rng.u32(..3)).map(|_| self.place()).collect(),
            },
            1..=3 => Event::AskedAt { app, key, place: self.place(), count, relax_locality },
            _ => Event::Asked {
                app,
                key,
                count,
                size: self.size(3),
                partition: self.partition(),
                relax_locality,
                master: one_in(self.rng, 4),
            },
        }
    }

    fn container_event(&mut self) -> Event {
        let recent = self.granted + 1 - self.rng.i64(..).rem_euclid(12);
        let recovered = -self.rng.i64(1..8);
        let container = ContainerId(pick(self.rng, &[recent, recent, recovered]));
        let outcomes = [Outcome::Succeeded, Outcome::Failed, Outcome::Interrupted];
        match self.rng.u32(..8) {
            0 => Event::ContainerRecovered {
                container,
                node: self.node(),
                size: self.size(3),
                owner: self.rng.bool().then(|| Owner {
                    app: self.app(),
                    key: self.key(),
                    master: self.rng.bool(),
                    loan: self.rng.bool(),
                }),
            },
            1..=4 => Event::ContainerEnded { container, outcome: pick(self.rng, &outcomes) },
            _ => Event::ContainerVacated { container },
        }
    }

    fn size(&mut self, most: i64) -> Resources {
        let mut size = Resources::new(1024 * self.rng.i64(1..=most), self.rng.i64(1..=most));
        if one_in(self.rng, 6) {
            // Only memory stays modest: a vast node would be granted containers without end.
            let kind = self.rng.usize(..4);
            let vast = if kind == 0 { 20_000 } else { 1 << 31 };
            let tiny = if kind == 0 { 700 } else { 1 };
            size.0[kind] = pick(self.rng, &[0, tiny, -1, vast, i64::MAX, i64::MIN]);
        }
        size
    }

    fn node(&mut self) -> NodeId {
        NodeId(pick(self.rng, &[0, 1, 2, 3, u32::MAX]))
    }

    fn app(&mut self) -> AppId {
        AppId(pick(self.rng, &[0, 1, 2, u32::MAX]))
    }

    fn partition(&mut self) -> PartitionId {
        PartitionId(pick(self.rng, &[0, 0, 0, 0, 1, u32::MAX]))
    }

    fn place(&mut self) -> Place {
        Place(self.rng.u64(..6))
    }

    fn key(&mut self) -> AskKey {
        AskKey {
            priority: pick(self.rng, &[0, 5, 10, 20, 20, i32::MIN]),
            request: pick(self.rng, &[0, 0, 0, i64::MAX]),
        }
    }
}
