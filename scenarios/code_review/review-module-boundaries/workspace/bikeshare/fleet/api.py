from bikeshare.fleet import stations, workshop


def release(bike_id):
    stations.undock(bike_id)


def receive(bike_id, dock_id):
    stations.dock(bike_id, dock_id)


def closed_docks():
    return sorted(stations.closed())


def reported_faults(bike_id):
    return workshop.faults_of(bike_id)


def report_fault(bike_id, description):
    workshop.report(bike_id, description)
