//! Takes and frees room: a container's way from its grant to its end.

use frugal_model::{AppId, AskKey, ContainerId, Millis, NodeId, Outcome, Owner, Resources, Role};

use super::{Container, Demand, Ledger, Loan, Master, Placement, Tenant};

const LASTING_NODES_KEPT: usize = 16;

impl Ledger {
    /// Books one container of an ask, with the [`Tenant`]'s `estimate` and `distance`.
    pub fn grant(
        &mut self,
        now: Millis,
        id: AppId,
        placement: Placement,
        estimate: Option<Millis>,
        distance: f32,
    ) -> ContainerId {
        let Placement { key, node, locality, loan } = placement;
        let app = self.apps.get_mut(&id).expect("the application is known");
        let ask = app.asks.get_mut(&key).expect("the ask is known");
        self.remote_readers += usize::from(distance > 0.0);
        ask.take(&self.cluster[node], locality);
        let Demand { size, role, .. } = ask.demand;
        self.grants += 1;
        let container = ContainerId(self.grants);
        if let Some(terms) = &ask.terms {
            self.tags.add(container, id, &self.cluster[node], &terms.tags);
        }
        if let Some(batch) = app.batch.as_mut().filter(|_| role == Role::Task) {
            batch.take((key.priority, size), node);
        }
        let timed = role.is_one_task() && !(role == Role::Reducer && app.has_unfinished_maps());
        self.tidy_ask(id, key);

        let tenant =
            Tenant { timed, estimate, distance, ..self.tenant(now, id, key, role, node, loan) };
        self.occupy(now, container, node, size, Some(tenant));
        container
    }

    /// Books a container that is already running.
    pub fn recover(
        &mut self,
        now: Millis,
        container: ContainerId,
        node: NodeId,
        size: Resources,
        owner: Option<Owner>,
    ) {
        let tenant = owner.map(|Owner { app, key, master, loan }| {
            let role = self.apps[&app].workload.role(key, master);
            let partition = self.cluster[node].partition;
            let owner = self.app_mut(app);
            owner.note_size(role, size);
            if master {
                owner.admission.master = Some((partition, size));
            }
            if master && !loan {
                self.admit(app);
            }
            self.tenant(now, app, key, role, node, loan)
        });
        self.occupy(now, container, node, size, tenant);
    }

    /// Gives a recovered container its allocation tags.
    pub fn tag(&mut self, id: ContainerId, app: AppId, tags: &[String]) {
        self.tags.add(id, app, &self.cluster[self.containers[&id].node], tags);
    }

    /// Takes a container off its application's account. Its room stays taken.
    pub fn end(&mut self, now: Millis, id: ContainerId, outcome: Outcome) {
        let container = self.containers.get_mut(&id).expect("the container is known");
        let before = *container;
        let Some(tenant) = container.tenant.take() else {
            return;
        };
        let (usage, remains) = (before.usage(), container.usage());
        self.cluster.update(before.node, |node| {
            node.usage.subtract(&usage);
            node.usage.add(&remains);
            node.load.set(now, node.load.tasks - u32::from(before.is_busy()));
        });

        self.remote_readers -= usize::from(tenant.distance > 0.0);
        self.charge_time(now, &before, &tenant);
        self.last_end = now;
        let was_lent = self.loans.remove(&id);
        self.lasting_loans.remove(&id);
        let app = self.app_mut(tenant.app);
        if was_lent && outcome == Outcome::Succeeded {
            app.recalls.strikes = app.recalls.strikes.saturating_sub(1);
        }
        app.containers.remove(&id);
        app.master.take_if(|master| master.container == id);
        app.seen.a_task_succeeded |= tenant.role.is_one_task() && outcome == Outcome::Succeeded;
        if tenant.role == Role::Task && outcome == Outcome::Succeeded {
            app.ending_priorities.insert(tenant.priority);
        }
        if tenant.role != Role::Master {
            app.seen.ending_since.get_or_insert(now);
        }
        app.seen.active_at = now;
        let was_last = app.containers.is_empty();
        let (account, partition) = (app.account, self.cluster[before.node].partition);
        self.accounts.update_upwards(account, |account| {
            account.running -= usize::from(was_last);
            account.usage_mut(partition).subtract(&usage);
        });
        match tenant.role {
            Role::Map => self.end_map(now, tenant.app, before.node, outcome),
            Role::Master => self.relist(tenant.app),
            _ => {}
        }
    }

    fn charge_time(&mut self, now: Millis, container: &Container, tenant: &Tenant) {
        if tenant.role == Role::Master {
            return;
        }
        let spent_ms = (now - tenant.granted).as_f64() * self.cluster.share_of_one(container.size);
        let app = self.apps.get_mut(&tenant.app).expect("the application is known");
        app.spent_ms += spent_ms;
        if app.hints.gang.is_some() {
            self.accounts.get_mut(app.user_account).gangs_spent_ms += spent_ms;
        }
    }

    fn end_map(&mut self, now: Millis, id: AppId, node: NodeId, outcome: Outcome) {
        let app = self.apps.get_mut(&id).expect("the application is known");
        app.maps.note_end(node, outcome);
        if outcome != Outcome::Succeeded {
            app.doubt_copies();
        }
        if app.has_unfinished_maps() {
            return;
        }
        // Only now does its reducers' work begin, or their wait for a faster node cost anything.
        app.asks.values_mut().for_each(|ask| ask.delayed_since = None);
        for id in &app.containers {
            let container = self.containers.get_mut(id).expect("the container is known");
            if let Some(tenant) = container.tenant.as_mut().filter(|tenant| !tenant.timed) {
                tenant.start = self.cluster[container.node].load.mark(now);
            }
        }
    }

    /// Frees the room of a container that has ended.
    pub fn vacate(&mut self, id: ContainerId) {
        let container = self.containers.remove(&id).expect("the container is known");
        self.tags.remove(id, &self.cluster[container.node]);
        self.cluster.update(container.node, |node| {
            node.usage.subtract(&container.usage());
            node.containers.retain(|&other| other != id);
        });
    }

    fn tenant(
        &self,
        now: Millis,
        app: AppId,
        key: AskKey,
        role: Role,
        node: NodeId,
        loan: bool,
    ) -> Tenant {
        Tenant {
            app,
            priority: key.priority,
            role,
            lasting: self.apps[&app].may_keep(role, key),
            loan: if loan { Loan::Lent } else { Loan::No },
            granted: now,
            estimate: None,
            start: self.cluster[node].load.mark(now),
            timed: false,
            distance: 0.0,
        }
    }

    fn occupy(
        &mut self,
        now: Millis,
        id: ContainerId,
        node: NodeId,
        size: Resources,
        tenant: Option<Tenant>,
    ) {
        let container = Container { node, size, tenant };
        let usage = container.usage();
        self.containers.insert(id, container);
        self.cluster.update(node, |node| {
            node.usage.add(&usage);
            node.containers.push(id);
            node.load.set(now, node.load.tasks + u32::from(container.is_busy()));
        });
        let Some(tenant) = tenant else { return };

        let app = self.apps.get_mut(&tenant.app).expect("the application is known");
        let loans = if tenant.lasting { &mut self.lasting_loans } else { &mut self.loans };
        loans.extend((tenant.loan == Loan::Lent).then_some(id));
        app.seen.ending_since = app.seen.ending_since.filter(|_| app.running_tasks() > 0);
        if tenant.lasting && !self.lasting_nodes.contains(&node) {
            self.lasting_nodes.push_front(node);
            self.lasting_nodes.truncate(LASTING_NODES_KEPT);
        }
        app.containers.insert(id);
        app.waits.note_container(now);
        app.has_begun |= tenant.role != Role::Master;
        app.maps.running += u32::from(tenant.role == Role::Map);
        app.seen.active_at = now;
        if tenant.role == Role::Master {
            app.started = app.started.or((id.0 > 0).then_some(now));
            app.master = Some(Master { container: id, granted: now, first_heartbeat: None });
        }
        let partition = self.cluster[node].partition;
        self.accounts.update_upwards(app.account, |account| {
            account.running += usize::from(app.containers.len() == 1);
            account.usage_mut(partition).add(&usage);
        });
        if tenant.role == Role::Master {
            self.relist(tenant.app);
        }
    }
}
