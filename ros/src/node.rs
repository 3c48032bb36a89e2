//! The node's topics, and its loop.

use std::pin::pin;

use anyhow::{Context as _, Result, anyhow};
use clap::value_parser;
use futures::channel::mpsc;
use futures::executor::block_on;
use futures::future::{self, FutureExt, LocalBoxFuture};
use futures::{StreamExt, select_biased};
use htm_data::series::Time;
use ros2_client::qos::History;
use ros2_client::{
    Context, ContextOptions, MessageTypeName, Name, Node, NodeName, NodeOptions, Publisher,
    QosProfile, Subscription,
};
use serde::Serialize;

use crate::forecaster::{Forecast, Forecaster};
use crate::messages::{Float64MultiArray, Numbers, Standard};

/// The messages that may wait on each topic. Older ones are dropped.
const QUEUE: usize = 1000;

/// Where the node sits in the ROS graph.
#[derive(clap::Args)]
pub struct Wiring {
    /// The topic of the values.
    #[arg(long, default_value = "value")]
    topic: String,
    /// The node's name, under which it publishes.
    #[arg(long, default_value = "htm")]
    name: String,
    /// The namespace of the node and its topics.
    #[arg(long, default_value = "/")]
    namespace: String,
    /// The DDS domain.
    #[arg(long, env = "ROS_DOMAIN_ID", default_value_t = 0, value_parser = value_parser!(u16).range(..=232))]
    domain: u16,
    /// Subscribes without retries, as a publisher with the sensor-data QoS requires.
    #[arg(long)]
    best_effort: bool,
}

impl Wiring {
    /// A topic's full name.
    fn resolve(&self, topic: &str) -> String {
        let namespace = if topic.starts_with('/') { "" } else { self.namespace.trim_matches('/') };
        format!("/{}", format!("{namespace}/{topic}").trim_start_matches('/'))
    }
}

fn parse(topic: &str) -> Result<Name> {
    Name::parse(topic).map_err(|error| anyhow!("{topic:?} is no topic name: {error}"))
}

fn reliable() -> QosProfile {
    QosProfile::publisher_default().history(History::KeepLast { depth: QUEUE })
}

/// Publishes a forecast for each message, until Ctrl-C or SIGTERM.
pub fn serve(wiring: &Wiring, forecaster: &mut Forecaster) -> Result<()> {
    match forecaster.inputs() {
        1 => serve_on::<f64>(wiring, forecaster),
        _ => serve_on::<Float64MultiArray>(wiring, forecaster),
    }
}

fn serve_on<M: Numbers>(wiring: &Wiring, forecaster: &mut Forecaster) -> Result<()> {
    let Wiring { name, namespace, domain, .. } = wiring;
    let node_name = NodeName::new(&format!("/{}", namespace.trim_matches('/')), name)
        .map_err(|error| anyhow!("--name {name:?} or --namespace {namespace:?}: {error}"))?;
    let source = wiring.resolve(&wiring.topic);
    let source_name = parse(&source)?;
    let (stop, mut stopped) = mpsc::unbounded();
    ctrlc::set_handler(move || drop(stop.unbounded_send(())))?;

    let context = Context::with_options(ContextOptions::new().domain_id(*domain));
    let context = context.context("cannot join the DDS domain")?;
    let mut node = context.new_node(node_name, NodeOptions::new())?;
    let spinner = node.spinner()?;
    let qos = if wiring.best_effort { reliable().reliability_best_effort() } else { reliable() };
    let topic = node.create_topic(&source_name, MessageTypeName::new("std_msgs", M::NAME), &qos)?;
    let values = node.create_subscription::<M>(&topic, Some(qos))?;
    let outlets = Outlets::new(&mut node, &wiring.resolve(name), forecaster.horizons())?;
    eprintln!("waiting for std_msgs/{} on {source}", M::NAME);

    let mut notices = outlets.notices(&node);
    let notice = |()| eprintln!("{source} has a publisher");
    notices.push(values.wait_for_publisher(&node).map(notice).boxed_local());
    let mut notices =
        future::join_all(notices).then(|_| future::pending::<()>()).boxed_local().fuse();
    let mut relaying = pin!(relay(&values, forecaster, &outlets).fuse());
    let mut spinning = pin!(spinner.spin().fuse());
    block_on(async {
        select_biased! {
            _ = stopped.next() => Ok(()),
            result = spinning => result.context("the node stopped"),
            () = notices => Ok(()),
            result = relaying => result,
        }
    })
}

async fn relay<M: Numbers>(
    values: &Subscription<M>,
    forecaster: &mut Forecaster,
    outlets: &Outlets,
) -> Result<()> {
    let (mut messages, mut skipped) = (pin!(values.async_stream()), 0u64);
    while let Some(received) = messages.next().await {
        let forecast = received.map_err(anyhow::Error::from).and_then(|(message, info)| {
            let seconds =
                info.source_timestamp().map(|sent| sent.to_nanos().div_euclid(1_000_000_000));
            forecaster.step(message.numbers(), seconds.map(|seconds| Time { seconds }))
        });
        if let Err(error) = forecast.and_then(|forecast| outlets.publish(&forecast)) {
            skipped += 1;
            // A wrong publisher must not flood the log.
            if skipped.is_power_of_two() {
                eprintln!("warning: a message got no answer ({skipped} so far): {error:#}");
            }
        }
        // A steady flood would otherwise keep the signal and the spinner from their turns.
        let mut has_yielded = false;
        future::poll_fn(|context| {
            if std::mem::replace(&mut has_yielded, true) {
                return std::task::Poll::Ready(());
            }
            context.waker().wake_by_ref();
            std::task::Poll::Pending
        })
        .await;
    }
    Ok(())
}

struct Outlet<M: Serialize> {
    topic: String,
    publisher: Publisher<M>,
}

impl<M: Standard + Serialize> Outlet<M> {
    fn new(node: &mut Node, topic: String) -> Result<Self> {
        let kind = MessageTypeName::new("std_msgs", M::NAME);
        let created = node.create_topic(&parse(&topic)?, kind, &reliable())?;
        Ok(Outlet { publisher: node.create_publisher(&created, Some(reliable()))?, topic })
    }

    fn publish(&self, message: M) -> Result<()> {
        self.publisher.publish(message).map_err(|error| anyhow!("{}: {error}", self.topic))
    }

    fn notice<'a>(&'a self, node: &'a Node) -> LocalBoxFuture<'a, ()> {
        let matched = self.publisher.wait_for_subscription(node);
        matched.map(|()| eprintln!("{} has a subscriber", self.topic)).boxed_local()
    }
}

struct Outlets {
    predictions: Vec<Outlet<f64>>,
    anomaly: Outlet<f64>,
    level: Outlet<u8>,
    alarm: Outlet<bool>,
}

impl Outlets {
    fn new(node: &mut Node, prefix: &str, horizons: &[usize]) -> Result<Outlets> {
        let prediction = |(index, horizon)| match index {
            0 => Outlet::new(node, format!("{prefix}/prediction")),
            _ => Outlet::new(node, format!("{prefix}/prediction_{horizon}")),
        };
        Ok(Outlets {
            predictions: horizons.iter().enumerate().map(prediction).collect::<Result<_>>()?,
            anomaly: Outlet::new(node, format!("{prefix}/anomaly"))?,
            level: Outlet::new(node, format!("{prefix}/level"))?,
            alarm: Outlet::new(node, format!("{prefix}/alarm"))?,
        })
    }

    fn publish(&self, forecast: &Forecast) -> Result<()> {
        for (outlet, &prediction) in self.predictions.iter().zip(&forecast.predictions) {
            outlet.publish(prediction)?;
        }
        self.anomaly.publish(forecast.anomaly)?;
        self.level.publish(forecast.level)?;
        self.alarm.publish(forecast.alarm)
    }

    /// Each says when its topic is first heard; what was published before that is lost.
    fn notices<'a>(&'a self, node: &'a Node) -> Vec<LocalBoxFuture<'a, ()>> {
        let numbers = self.predictions.iter().chain([&self.anomaly]).map(|it| it.notice(node));
        numbers.chain([self.level.notice(node), self.alarm.notice(node)]).collect()
    }
}
